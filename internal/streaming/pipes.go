package streaming

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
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
	moved     int64
	start     [4]byte
	lingering atomic.Bool
	// Once overdue is set, only what the pipe then holds is waited for: up to last bytes in all.
	overdue atomic.Bool
	last    *int64
	// Besides at its real end, the stream ends if a process that was left behind is silent, or overruns.
	ended, silent, overran bool
}

func (p *outPipe) Read(data []byte) (int, error) {
	if p.lingering.Load() {
		p.linger()
	}
	if p.last == nil && p.overdue.Load() {
		p.last = new(p.moved + int64(pending(p.ours)))
	}
	n, err := p.ours.Read(data)
	copy(p.start[min(p.moved, int64(len(p.start))):], data[:n])
	p.moved += int64(n)
	pulse.Beat()
	if errors.Is(err, os.ErrDeadlineExceeded) && pending(p.ours) > 0 { // it was we who were slow
		return 0, nil
	}
	p.silent, p.overran = errors.Is(err, os.ErrDeadlineExceeded), p.last != nil && p.moved > *p.last
	if p.silent || p.overran || errors.Is(err, io.EOF) {
		p.ended, err = true, io.EOF
	}
	return n, err
}

func (p *outPipe) linger() {
	p.lingering.Store(true)
	_ = p.ours.SetReadDeadline(time.Now().Add(lingerLimit)) // a pipe has deadlines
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
	p.stdout.ours, p.stdout.theirs, errs[1] = os.Pipe()
	p.stderr.ours, p.stderr.theirs, errs[2] = os.Pipe()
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
	p.stdout.linger()
	p.stderr.linger()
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
