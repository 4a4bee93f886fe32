package streaming

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rackfold/rackfold/internal/pulse"
)

const (
	// A pipe holds several writes, so that each side runs for a while between switches.
	pipeSize  = 1 << 20
	writeSize = 128 << 10
	// lingerLimit is how long, once a command has ended, its output may stay open and silent. What holds
	// it open is then a process that the command left behind.
	lingerLimit = 2 * time.Second
	watchEvery  = 100 * time.Millisecond
	// After a read of under napBelow bytes we nap, or a command that does not buffer would wake us for each line.
	napBelow = 16 << 10
	nap      = 500 * time.Microsecond
)

type pipe struct{ ours, theirs *os.File }

// pending returns the bytes in the pipe of which file is the reading end.
func pending(file *os.File) (n int) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { n, _ = unix.IoctlGetInt(int(fd), bytesToRead) }) // closed, it has none
	}
	return n
}

// outPipe is a command's stdout or stderr.
type outPipe struct {
	pipe
	moved  int64
	start  [4]byte
	drowsy bool
	exit   atomic.Pointer[time.Time] // the command's
	// Once overdue is set, only what the pipe then holds is waited for: up to last bytes in all.
	overdue atomic.Bool
	last    *int64
	// Besides at its real end, the stream ends if a process that was left behind is silent, or overruns.
	ended, silent, overran bool
}

func (p *outPipe) Read(data []byte) (int, error) {
	if p.drowsy && p.exit.Load() == nil {
		time.Sleep(nap)
	}
	if p.last == nil && p.overdue.Load() {
		p.last = new(p.moved + int64(pending(p.ours)))
	}
	if p.silent = !p.await(); p.silent {
		p.ended = true
		return 0, io.EOF
	}
	n, err := p.ours.Read(data)
	p.drowsy = n < min(len(data), napBelow)
	copy(p.start[min(p.moved, int64(len(p.start))):], data[:n])
	p.moved += int64(n)
	pulse.Beat()
	if p.overran = p.last != nil && p.moved > *p.last; p.overran || errors.Is(err, io.EOF) {
		p.ended, err = true, io.EOF
	}
	return n, err
}

// await is false if nothing comes for lingerLimit after the command's exit.
func (p *outPipe) await() bool {
	for since := time.Now(); ; {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(p.ours.Fd()), Events: unix.POLLIN}}, int(watchEvery.Milliseconds()))
		if !errors.Is(err, unix.EINTR) && ready != 0 {
			return true // the read tells of any failure
		}
		if exit := p.exit.Load(); exit != nil && min(time.Since(since), time.Since(*exit)) > lingerLimit && pending(p.ours) == 0 {
			return false
		}
	}
}

// open keeps the pipe from Go's poller, which every write to it would wake.
func (p *outPipe) open() error {
	var ends [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(ends[:]); err != nil {
		return os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	p.ours, p.theirs = os.NewFile(uintptr(ends[0]), "|0"), os.NewFile(uintptr(ends[1]), "|1")
	return nil
}

type pipes struct {
	// We hold the command's end of stdin open too, to see how much it has yet to read.
	stdin          pipe
	stdout, stderr *outPipe
}

func newPipes() (*pipes, error) {
	p := &pipes{stdout: new(outPipe), stderr: new(outPipe)}
	var errs [3]error
	p.stdin.theirs, p.stdin.ours, errs[0] = os.Pipe()
	errs[1], errs[2] = p.stdout.open(), p.stderr.open()
	if err := errors.Join(errs[:]...); err != nil {
		p.close()
		return nil, err
	}
	enlarge(p.stdin.theirs)
	enlarge(p.stdout.theirs)
	return p, nil
}

func (p *pipes) childStarted() { closeAll(p.stdout.theirs, p.stderr.theirs) }

// childExited lets what the command left behind go on writing records for patience, or for ever if that is 0.
// It returns when those have been decoded. Talk on stderr alone keeps nothing waiting.
func (p *pipes) childExited(patience time.Duration, decoded <-chan struct{}) {
	exit := time.Now()
	closeAll(p.stdin.theirs) // our writes now fail, unless something still reads them
	p.stdout.exit.Store(&exit)
	p.stderr.exit.Store(&exit)
	if patience > 0 {
		defer time.AfterFunc(patience, func() { p.stdout.overdue.Store(true) }).Stop()
	}
	<-decoded
	closeAll(p.stdin.ours)
	time.AfterFunc(lingerLimit-time.Since(exit), func() { p.stderr.overdue.Store(true) })
}

func (p *pipes) close() {
	closeAll(p.stdin.ours, p.stdin.theirs, p.stdout.ours, p.stdout.theirs, p.stderr.ours, p.stderr.theirs)
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // some are closed already, and none buffers
	}
}

// watchReading takes it for work when the command reads what we wrote long ago, until it has exited.
func (p *pipes) watchReading(exited <-chan struct{}) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for last := 0; ; {
		select {
		case <-exited:
			return
		case <-ticker.C:
		}
		if unread := pending(p.stdin.theirs); unread != last {
			last = unread
			pulse.Beat()
		}
	}
}
