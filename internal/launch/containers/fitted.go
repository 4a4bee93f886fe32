package containers

import (
	"strconv"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/launch/local"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// reserveMB is for the process that starts the worker, and for the program's code, which YARN counts in both.
const reserveMB = 48

// Fitted starts one worker at a time, with what a container has left, whatever was asked for.
type Fitted struct {
	MemoryMB int
	launcher local.Launcher
}

// Launch implements coordinator.Launcher.
func (f *Fitted) Launch(node string, shape sched.Shape, log string) (coordinator.Process, error) {
	if shape.LimitMB > 0 {
		shape.LimitMB = f.MemoryMB - reserveMB/2
	}
	f.launcher.Args = []string{ProgramLink} // the real ones may hold secrets, and others can list our processes
	process, err := f.launcher.Launch(node, shape, log)
	return fittedProcess{process, strconv.Itoa(max(f.MemoryMB-reserveMB, settings.MinMemoryMB))}, err
}

type fittedProcess struct {
	coordinator.Process
	memoryMB string
}

func (p fittedProcess) Send(order wire.Order) error {
	if run := order.Run; run != nil {
		run.Settings = run.Settings.With(settings.Settings{task.KeysOf(run.Attempt.Task.Kind).MemoryMB.Name: p.memoryMB})
	}
	return p.Process.Send(order)
}
