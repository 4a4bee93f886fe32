// Package inprocess runs workers as goroutines, for users' tests: a debugger, the race detector and
// coverage then see the tasks. An attempt that hangs cannot be killed.
package inprocess

import (
	"errors"
	"net"
	"os"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// Launcher implements coordinator.Launcher.
type Launcher struct{ Host task.Host }

// Launch implements coordinator.Launcher.
func (l Launcher) Launch(string, sched.Shape, string) (coordinator.Process, error) {
	ours, theirs := net.Pipe()
	w := &worker{wire.NewConn[wire.Report, wire.Order](ours), ours, make(chan struct{})}
	l.Host.Shared = true
	go func() {
		defer close(w.ended)
		task.Serve(theirs, l.Host)
	}()
	return w, nil
}

type worker struct {
	*wire.Conn[wire.Report, wire.Order]
	pipe  net.Conn
	ended chan struct{}
}

func (w *worker) PID() int { return os.Getpid() }
func (w *worker) Kill()    { _ = w.pipe.Close() }

func (w *worker) Wait() error {
	<-w.ended
	return errors.New("was stopped")
}
