// Package sched makes every decision about attempts and workers: what runs where, what is tried again,
// and whose output counts.
//
// It is a pure state machine, with no I/O, clock or goroutine, and it never depends on the order of a
// map. The same events always give the same actions.
package sched

import (
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

// Resources is what a worker takes, or a machine has.
type Resources struct{ MemoryMB, Vcores int }

func (r Resources) plus(other Resources, sign int) Resources {
	return Resources{r.MemoryMB + sign*other.MemoryMB, r.Vcores + sign*other.Vcores}
}

func (r Resources) holds(other Resources) bool {
	return r.MemoryMB >= other.MemoryMB && r.Vcores >= other.Vcores
}

// Shape is what is fixed when a worker starts. A worker runs only attempts of its own shape.
type Shape struct {
	Resources
	TraceGC bool
}

// Worker numbers a worker, from 1.
type Worker int

// Phase describes a job's tasks of one kind.
type Phase struct {
	Tasks       int
	Shape       Shape // must fit the machine
	MaxAttempts int
}

// Event is something that has happened. Events about attempts that have ended are ignored.
type Event interface{ isEvent() }

type (
	// Submitted adds a job.
	Submitted struct {
		Job    ids.Job
		Phases [ids.Kinds]Phase
		// SlowStart is the share of maps that finish before a reducer starts.
		SlowStart float64
		// Reuse is how many attempts a worker may run; 0 for any number.
		Reuse int
	}
	// Succeeded reports an attempt whose output is whole.
	Succeeded struct{ Attempt ids.Attempt }
	// Failed reports an attempt's failure. A fatal one is not tried again.
	Failed struct {
		Attempt ids.Attempt
		Fatal   bool
	}
	// OutputLost reports a reducer that ended because it could not read a map's output.
	OutputLost struct{ Reducer, Map ids.Attempt }
	// WorkerExited reports that a worker's process is gone. An attempt that it was running fails.
	WorkerExited struct{ Worker Worker }
	// Waiting tells how many jobs are still to be submitted. While any is, idle workers are kept.
	Waiting struct{ Jobs int }
	// Cancelled ends every job.
	Cancelled struct{}
)

func (Submitted) isEvent()    {}
func (Succeeded) isEvent()    {}
func (Failed) isEvent()       {}
func (OutputLost) isEvent()   {}
func (WorkerExited) isEvent() {}
func (Waiting) isEvent()      {}
func (Cancelled) isEvent()    {}

// Outcome is how an attempt ended.
type Outcome uint8

// A kill is our own doing, and does not count against the task.
const (
	Success Outcome = iota
	Failure
	Kill
)

// Action is something that the caller must do, in the order given.
type Action interface{ isAction() }

type (
	// Run gives an attempt to a worker. If Start is set, the worker must be started first.
	Run struct {
		Attempt ids.Attempt
		Worker  Worker
		Shape   Shape
		Start   bool
	}
	// StopWorker kills a worker. Its resources stay taken until WorkerExited.
	StopWorker struct{ Worker Worker }
	// Ended closes an attempt. A success is its task's result, unless it is revoked.
	Ended struct {
		Attempt ids.Attempt
		Outcome Outcome
		Elapsed time.Duration
	}
	// Revoke takes a success back, and its task runs again.
	Revoke struct {
		Attempt ids.Attempt
		Outcome Outcome // what it now counts as
	}
	// Commit ends a job whose every task has a result. None can be revoked after it.
	Commit struct{ Job ids.Job }
	// Abort ends a job, once none of its attempts can write any more. Cause is nil if it was cancelled.
	Abort struct {
		Job   ids.Job
		Cause *ids.Attempt
	}
)

func (Run) isAction()        {}
func (StopWorker) isAction() {}
func (Ended) isAction()      {}
func (Revoke) isAction()     {}
func (Commit) isAction()     {}
func (Abort) isAction()      {}
