package rackfold

import (
	"errors"

	"github.com/rackfold/rackfold/internal/control/events"
)

// State is where a job stands, as in Hadoop's JobControl.
type State string

// A job goes through the first three, and ends in one of the others.
const (
	Waiting         State = "waiting" // for other jobs
	Ready           State = "ready"   // waiting only for a worker
	Running         State = "running"
	Success         State = "success"
	Failed          State = "failed"
	DependentFailed State = "dependent-failed" // it never ran, since a job that it needs has failed
)

var stateAfter = map[events.Type]State{
	events.JobWaiting: Waiting, events.JobSubmitted: Ready, events.AttemptStarted: Running, events.JobSucceeded: Success, events.JobReused: Success,
	events.JobFailed: Failed, events.JobKilled: Failed, events.JobSkipped: DependentFailed,
}

// Watch calls changed each time that a job's state changes. The run waits while it does.
func Watch(changed func(JobResult)) RunOption {
	return runOption(func(o *runOptions) { o.watch = changed })
}

func watcher(changed func(JobResult)) func(events.Event) {
	jobs := map[int]JobResult{}
	return func(event events.Event) {
		id, state := event.About(), stateAfter[event.Type]
		job := jobs[id.Number]
		if state == "" || state == job.State {
			return
		}
		job = JobResult{ID: id.String(), Name: job.Name, State: state, Reused: event.Type == events.JobReused, counters: event.Counters}
		if event.Plan != nil {
			job.Name = event.Plan.Name
		}
		if event.Error != "" {
			job.Err = errors.New(event.Error)
		}
		jobs[id.Number] = job
		changed(job)
	}
}
