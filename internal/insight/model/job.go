package model

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
)

// Job is what the log says of one.
type Job struct {
	Run      *Run
	ID       ids.Job
	Plan     events.Plan
	Progress events.Progress
	// Start is zero until it is submitted.
	Start time.Time
	// Reused is set if it was up to date, and did not run.
	Reused   bool
	Attempts []*Attempt // by start

	waiting bool
	outcome State
	why     string
	end     time.Time
	final   counters.Set
	byID    map[ids.Attempt]*Attempt
	// columns places each counter in the attempts' counts, which would be ten times as large as maps.
	columns map[counters.Key]int
}

func newJob(r *Run, id ids.Job) *Job {
	return &Job{Run: r, ID: id, byID: map[ids.Attempt]*Attempt{}, columns: map[counters.Key]int{}}
}

var (
	jobOutcomes     = map[events.Type]State{events.JobSucceeded: Succeeded, events.JobReused: Succeeded, events.JobFailed: Failed, events.JobKilled: Killed, events.JobSkipped: Skipped}
	attemptOutcomes = map[events.Type]State{events.AttemptSucceeded: Succeeded, events.AttemptFailed: Failed, events.AttemptKilled: Killed}
)

func (j *Job) hear(event events.Event) {
	if event.Plan != nil {
		j.Plan = *event.Plan
	}
	if event.Progress != nil {
		j.Progress = *event.Progress
	}
	switch a := j.byID[event.Attempt]; {
	case event.Type == events.JobWaiting:
		j.waiting = j.Start.IsZero()
	case event.Type == events.JobSubmitted:
		j.waiting, j.Start = false, cmp.Or(j.Start, event.Time)
	case event.Type == events.AttemptStarted:
		a = &Attempt{Job: j, ID: event.Attempt, Worker: event.Worker, Host: event.Host, Rack: event.Rack, Start: event.Time}
		if event.Placement != nil {
			a.Placement = *event.Placement
		}
		j.byID[a.ID], j.Attempts = a, append(j.Attempts, a)
	case jobOutcomes[event.Type] != "":
		j.outcome, j.why, j.end, j.final, j.Reused = jobOutcomes[event.Type], event.Error, event.Time, event.Counters, event.Type == events.JobReused
		j.killRunning(event.Time, "the job ended")
	case a == nil:
	case event.Type == events.AttemptRevoked:
		a.outcome, a.Error = Revoked, event.Error
	case attemptOutcomes[event.Type] != "":
		a.finish(attemptOutcomes[event.Type], event)
	}
}

func (j *Job) killRunning(now time.Time, why string) {
	for _, a := range j.Attempts {
		if a.outcome == "" {
			a.finish(Killed, events.Event{Time: now, Error: why})
		}
	}
}

// State returns how it stands, and the reason if there is one.
func (j *Job) State() (State, string) {
	switch {
	case j.outcome != "":
		return j.outcome, j.why
	case j.waiting && j.Run.IsAlive():
		return Waiting, ""
	case j.waiting && j.Run.Unfinished != Unknown:
		return Skipped, "the run ended without starting it"
	default:
		return j.Run.Unfinished, j.Run.Excuse
	}
}

// Label is what its engine calls it.
func (j *Job) Label() string {
	if j.Run.Engine == Spark {
		return fmt.Sprint("stage ", j.ID.Number)
	}
	return j.ID.String()
}

// End is the present, for one that has not ended.
func (j *Job) End() time.Time { return cmp.Or(j.end, j.Run.Now) }

// Seconds is how long it has run.
func (j *Job) Seconds() float64 { return j.End().Sub(cmp.Or(j.Start, j.End())).Seconds() }

// Attempt returns nil for one that has not started.
func (j *Job) Attempt(id ids.Attempt) *Attempt { return j.byID[id] }

// Results returns the attempts of one kind whose output counts.
func (j *Job) Results(kind ids.Kind) (results []*Attempt) {
	last := map[ids.Task]*Attempt{}
	for _, a := range j.Attempts {
		if a.ID.Task.Kind == kind && a.outcome == Succeeded {
			last[a.ID.Task] = a
		}
	}
	for _, a := range j.Attempts {
		if last[a.ID.Task] == a {
			results = append(results, a)
		}
	}
	return results
}

// Totals has, until the job ends, the counters of its finished tasks.
func (j *Job) Totals() counters.Set {
	if j.final != nil {
		return j.final
	}
	sum := counters.Set{}
	for _, a := range append(j.Results(ids.Map), j.Results(ids.Reduce)...) {
		a.addTo(sum)
	}
	return sum
}
