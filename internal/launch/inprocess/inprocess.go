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
)

// Launcher implements coordinator.Launcher.
type Launcher struct{ Host task.Host }

// Launch implements coordinator.Launcher.
func (l Launcher) Launch(sched.Shape, string) (coordinator.Process, error) {
	ours, theirs := net.Pipe()
	w := &worker{ours, make(chan struct{})}
	l.Host.Shared = true
	go func() {
		defer close(w.ended)
		task.Serve(theirs, l.Host)
	}()
	return w, nil
}

type worker struct {
	net.Conn
	ended chan struct{}
}

func (w *worker) PID() int { return os.Getpid() }
func (w *worker) Kill()    { _ = w.Close() }

func (w *worker) Wait() error {
	<-w.ended
	return errors.New("was stopped")
}
