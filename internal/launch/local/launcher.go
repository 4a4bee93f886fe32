// Package local runs workers as processes on this machine.
package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// Launcher starts this same program again, as a worker.
type Launcher struct {
	// ScratchDirs are what a worker clears if its coordinator dies.
	ScratchDirs []string
	// Args are the worker's, which the program may read before it becomes one.
	Args     []string
	watchdog watchdog
}

// Launch implements coordinator.Launcher.
func (l *Launcher) Launch(_ string, shape sched.Shape, logPath string) (coordinator.Process, error) {
	binary, err := OwnBinary()
	if err != nil {
		return nil, err
	}
	log, err := task.OpenLog(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := &exec.Cmd{Path: binary, Args: l.Args, Stdout: log, Stderr: log, Env: os.Environ()}
	if shape.TraceGC {
		cmd.Env = append(cmd.Env, "GODEBUG="+strings.TrimPrefix(os.Getenv("GODEBUG")+",gctrace=1", ","))
	}
	return l.Start(cmd, shape.LimitMB)
}

// Start makes a worker of any program that was built with Rackfold. limitMB is 0 for no limit on its memory.
func (l *Launcher) Start(cmd *exec.Cmd, limitMB int) (coordinator.Process, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	cmd.ExtraFiles, cmd.Env = []*os.File{theirs}, append(cmd.Env, workerVariable+"="+dirSeparator+strings.Join(l.ScratchDirs, dirSeparator))
	// In a group of its own it can be killed with its children, and Ctrl-C reaches only us.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	p := &process{Conn: wire.NewConn[wire.Report, wire.Order](ours), socket: ours, cmd: cmd, exited: make(chan struct{})}
	stopWatching := func() {}
	if limitMB > 0 {
		stopWatching = l.watchdog.watch(p.PID(), int64(limitMB)<<20, func(used int64) {
			p.excess.Store(&coordinator.OverMemoryError{UsedMB: int(used >> 20), LimitMB: limitMB})
			p.Kill()
		})
	}
	go p.reap(stopWatching)
	return p, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // or another goroutine's child could inherit them
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	for _, fd := range fds {
		syscall.CloseOnExec(fd)
		_ = syscall.SetNonblock(fd, true) // blocking works too, with a thread for each
	}
	return os.NewFile(uintptr(fds[0]), "worker"), os.NewFile(uintptr(fds[1]), "coordinator"), nil
}

type process struct {
	*wire.Conn[wire.Report, wire.Order]
	socket *os.File
	cmd    *exec.Cmd
	exited chan struct{}
	excess atomic.Pointer[coordinator.OverMemoryError]

	mu     sync.Mutex
	reaped bool // after which its id may be another's
}

func (p *process) PID() int { return p.cmd.Process.Pid }

func (p *process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.reaped {
		_ = syscall.Kill(-p.PID(), syscall.SIGKILL) // fails only if all are gone
	}
}

// reap kills the children of a worker that has died, which may hold its end of the stream open.
func (p *process) reap(stopWatching func()) {
	_ = p.cmd.Wait() // ProcessState tells how it ended
	stopWatching()
	p.Kill()
	p.mu.Lock()
	p.reaped = true
	p.mu.Unlock()
	close(p.exited)
}

func (p *process) Wait() error {
	p.Kill() // the stream has ended, so the worker is of no more use
	<-p.exited
	_ = p.socket.Close()
	status := p.cmd.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case p.excess.Load() != nil:
		return p.excess.Load()
	case status.Signal() == syscall.SIGKILL:
		return errors.New("was killed (SIGKILL), perhaps by the system for lack of memory")
	case status.Signaled():
		return fmt.Errorf("died of signal %d (%v)", status.Signal(), status.Signal())
	default:
		return fmt.Errorf("exited with status %d", status.ExitStatus())
	}
}
