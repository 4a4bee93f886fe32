package local

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/wire"
)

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
