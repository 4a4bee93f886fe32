package sched

import (
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

// Resources is what a worker takes, or a host has.
type Resources struct{ MemoryMB, Vcores int }

func (r Resources) plus(other Resources, sign int) Resources {
	return Resources{r.MemoryMB + sign*other.MemoryMB, r.Vcores + sign*other.Vcores}
}

// Fits returns how many times other fits in r.
func (r Resources) Fits(other Resources) int {
	return min(r.MemoryMB/other.MemoryMB, r.Vcores/other.Vcores)
}

// Shape is what is fixed when a worker starts. A worker runs only attempts of its own shape.
type Shape struct {
	Resources
	// LimitMB is the memory above which it is killed; 0 for none.
	LimitMB int
	TraceGC bool
}

type (
	// Worker numbers a worker, from 1.
	Worker int
	// Host numbers a host, from 0, in the order in which they joined.
	Host int32
)

// Phase describes a job's tasks of one kind.
type Phase struct {
	Tasks       int
	Shape       Shape // must fit a host
	MaxAttempts int
	// MaxDroppedPercent is the share of the tasks that may fail for good, and be left out.
	MaxDroppedPercent int
	Speculative       bool
}

// Input is what a map reads, and the hosts that hold it, if any do.
type Input struct {
	Bytes int64
	Hosts []Host
}

// Options are a job's settings.
type Options struct {
	// SlowStart is the share of maps that finish before a reducer starts.
	SlowStart float64
	// RampUp is the share of the job's workers that reducers may hold while a map waits.
	RampUp float64
	// RampToOutput lowers that to the reducers that it takes to keep up with what the maps write.
	RampToOutput bool
	// Reuse is how many attempts a worker may run; 0 for any number.
	Reuse int
	// Timeout is how long an attempt may make no progress; 0 for ever.
	Timeout time.Duration
	// MaxHostFailures is how many failed attempts make the job avoid a host.
	MaxHostFailures int
	// Asks is set where room comes only when Wants has asked for it.
	Asks  bool
	Delay Delay
}

// Recovered is a task's result from before the job was submitted again.
type Recovered struct {
	Attempt ids.Attempt
	Host    Host
	Digest  uint64
	// Gone is set if a map's output can no longer be read.
	Gone bool
}

// Event is something that has happened. Events about attempts that have ended are ignored.
type Event interface{ isEvent() }

// Offer is room on a host that others share.
type Offer struct {
	Host Host
	Free Resources
	// Only, unless zero, is the one size of worker that the room can take.
	Only Resources
}

type (
	// Joined adds a host. One that is Shared gives room only through offers. Else all of Size is ours,
	// which is nothing if it only stores data.
	Joined struct {
		Rack   string
		Size   Resources
		Shared bool
	}
	// Offered lends room for this one step. What no Run takes is declined.
	Offered struct{ Offers []Offer }
	// HostLost reports that a host is gone, with its workers and their map output.
	HostLost struct{ Host Host }
	// Submitted adds a job.
	Submitted struct {
		Job    ids.Job
		Phases [ids.Kinds]Phase
		Inputs []Input // by map
		// FirstTry numbers attempts past those of an earlier coordinator, which finished Recovered.
		FirstTry  int
		Recovered []Recovered
		Options
	}
	// Progressed reports that an attempt has done some work, and the share of its whole that is done.
	Progressed struct {
		Attempt ids.Attempt
		Share   float64
		// Bytes is a reducer's input, once it knows.
		Bytes int64
	}
	// Succeeded reports an attempt whose output is whole.
	Succeeded struct {
		Attempt ids.Attempt
		Bytes   int64 // a reducer's input
		// Output is the size of a map's, and Digest differs between outputs that differ.
		Output int64
		Digest uint64
	}
	// Failed reports an attempt's failure. A fatal one is not tried again.
	Failed struct {
		Attempt ids.Attempt
		Fatal   bool
	}
	// OutputLost reports that a reducer could not read a map's output. Unless it Waits for the next, it has ended.
	OutputLost struct {
		Reducer, Map ids.Attempt
		Waits        bool
	}
	// WorkerExited reports that a worker's process is gone. An attempt that it was running fails, unless it was Evicted.
	WorkerExited struct {
		Worker  Worker
		Evicted bool
	}
	// Waiting tells how many jobs are still to be submitted. While any is, idle workers are kept.
	Waiting struct{ Jobs int }
	// Cancelled ends every job.
	Cancelled struct{}
	// Tick lets time pass. It must come several times a second, since no wait ends without it.
	Tick struct{}
)

func (Joined) isEvent()       {}
func (Offered) isEvent()      {}
func (HostLost) isEvent()     {}
func (Submitted) isEvent()    {}
func (Progressed) isEvent()   {}
func (Succeeded) isEvent()    {}
func (Failed) isEvent()       {}
func (OutputLost) isEvent()   {}
func (WorkerExited) isEvent() {}
func (Waiting) isEvent()      {}
func (Cancelled) isEvent()    {}
func (Tick) isEvent()         {}
