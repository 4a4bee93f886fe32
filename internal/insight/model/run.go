// Package model is a run as its event log tells it. The job tool, the pages, the doctor and the simulator
// all read this, so live, finished and simulated jobs look alike.
package model

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/storage"
)

// State is a job's or an attempt's, in Hadoop's words.
type State string

// Only a job can be Waiting or Skipped, and only an attempt Revoked.
const (
	Waiting   State = "PREP"
	Running   State = "RUNNING"
	Succeeded State = "SUCCEEDED"
	Failed    State = "FAILED"
	Killed    State = "KILLED"
	Skipped   State = "SKIPPED"
	Revoked   State = "REVOKED"
	Unknown   State = "UNKNOWN"
)

// Engine is what ran a job.
type Engine int

// MapReduce is stock Hadoop's.
const (
	Rackfold Engine = iota
	MapReduce
	Spark
)

// Run is the jobs of one plan.
type Run struct {
	Engine  Engine
	Started int64
	Jobs    []*Job // as the log first names them
	Hosts   []events.Host
	// Queued is how long YARN took to start the first ApplicationMaster.
	Queued   time.Duration
	Warnings []string
	// Now is the time of the last event or, while the run lives, of the last look at it.
	Now time.Time

	// Whoever finds the log sets the rest. Where is "local", "simulated" or an application's id.
	Dir, Where string
	// Unfinished is the state of what has no end in the log, and Excuse the reason.
	Unfinished State
	Excuse     string

	byID    map[ids.Job]*Job
	masters int
	tail    events.Tail
}

// New returns a run that has at least its first job.
func New(started int64) *Run {
	r := &Run{Started: started, Unfinished: Running, byID: map[ids.Job]*Job{}}
	r.need(ids.Job{Started: started, Number: 1})
	return r
}

// Job returns nil for one that the log does not name.
func (r *Run) Job(id ids.Job) *Job { return r.byID[id] }

// IsAlive reports whether the log may still grow.
func (r *Run) IsAlive() bool { return r.Unfinished == Running || r.Unfinished == Waiting }

func (r *Run) need(id ids.Job) *Job {
	if r.byID[id] == nil {
		r.byID[id] = newJob(r, id)
		r.Jobs = append(r.Jobs, r.byID[id])
	}
	return r.byID[id]
}

// CatchUp hears what the log in Dir has gained since the last call.
func (r *Run) CatchUp(store storage.Store) error {
	file, err := store.Open(storage.Join(r.Dir, history.EventsFile))
	if errors.Is(err, fs.ErrNotExist) { // it has not started
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	for event, err := range r.tail.Read(io.NewSectionReader(file, r.tail.Offset, math.MaxInt64-r.tail.Offset)) {
		if err != nil {
			return err
		}
		r.Hear(event)
	}
	if now := time.Now(); r.IsAlive() && now.After(r.Now) {
		r.Now = now
	}
	return nil
}

// Hear takes the next event.
func (r *Run) Hear(event events.Event) {
	r.Now = event.Time
	switch event.Type {
	case events.HostsSeen:
		if r.Hosts = event.Hosts; event.Simulated {
			r.Where = "simulated"
		}
	case events.Warning:
		if !slices.Contains(r.Warnings, event.Error) {
			r.Warnings = append(r.Warnings, event.Error)
		}
	case events.MasterStarted:
		if r.masters++; r.masters == 1 {
			r.Queued = event.Time.Sub(cmp.Or(event.Submitted, event.Time))
		}
		for _, j := range r.Jobs {
			j.killRunning(event.Time, "its ApplicationMaster was lost")
		}
	default:
		if id := event.About(); id != (ids.Job{}) {
			r.need(id).hear(event)
		}
	}
}
