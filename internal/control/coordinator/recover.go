package coordinator

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

// Past is what earlier coordinators of the same run have logged, by the job's number.
type Past map[int]*pastJob

type pastJob struct {
	plan       *events.Plan
	started    map[ids.Attempt]events.Event
	results    map[ids.Task]*pastResult
	committing []commit.File
	// dropped is set if reducers may have gone without a map that could now succeed.
	dropped, succeeded bool
}

type pastResult struct {
	wire.Report
	revoked bool
}

// Hear takes the log's next event.
func (p Past) Hear(event events.Event) {
	number := event.About().Number
	if p[number] == nil {
		p[number] = &pastJob{started: map[ids.Attempt]events.Event{}, results: map[ids.Task]*pastResult{}}
	}
	switch j, task := p[number], event.Attempt.Task; event.Type {
	case events.JobSubmitted:
		j.plan = event.Plan
	case events.AttemptStarted:
		j.started[event.Attempt] = event
	case events.AttemptSucceeded:
		if result := new(wire.Result); json.Unmarshal(event.Result, result) == nil {
			j.results[task] = &pastResult{Report: wire.Report{Attempt: event.Attempt, Counters: event.Counters, Result: result}}
		}
	case events.AttemptRevoked:
		if result := j.results[task]; result != nil && task.Kind == ids.Map {
			result.revoked = true // its digest still tells what the finished reducers have read
		} else {
			delete(j.results, task)
		}
	case events.TaskDropped:
		j.dropped = true
	case events.JobCommitting:
		j.committing = event.Files
	case events.JobSucceeded:
		j.succeeded = true
	case events.JobFailed, events.JobKilled:
		clear(j.results)
	default:
	}
}

// isDone also sees a commit that got no further than its rename.
func (j *pastJob) isDone(store storage.Store) bool {
	return j != nil && (j.succeeded || j.committing != nil && commit.Holds(store, j.plan.Output, j.committing))
}

// restoreDone gives later jobs what a finished one has stored.
func (c *coordinator) restoreDone(j *runningJob) {
	j.maps = make([]mapTask, len(j.past.plan.Splits))
	for i, split := range j.past.plan.Splits {
		j.maps[i].order = split.Order
	}
	j.results = [ids.Kinds][]*wire.Report{make([]*wire.Report, 1), make([]*wire.Report, len(j.maps)), make([]*wire.Report, j.past.plan.Reduces)}
	for task, result := range j.past.results {
		j.results[task.Kind][task.Number] = &result.Report
	}
	if j.ended = true; !j.past.succeeded {
		c.end(j, events.JobSucceeded, nil)
	}
}

// recoverable returns the results that still hold. They depend on each other, so it is all or none.
func (c *coordinator) recoverable(j *runningJob) []*pastResult {
	if j.past == nil || j.past.plan == nil || j.past.dropped || len(j.past.plan.Splits) != len(j.maps) {
		return nil
	}
	results := slices.SortedFunc(maps.Values(j.past.results), func(a, b *pastResult) int { return a.Attempt.Task.Number - b.Attempt.Task.Number })
	for _, result := range results {
		for _, file := range result.Result.Files {
			if _, err := c.Store.Stat(file); err != nil {
				return nil
			}
		}
	}
	return results
}

func (c *coordinator) recover(j *runningJob) (recovered []sched.Recovered) {
	for _, past := range c.recoverable(j) {
		task, start := past.Attempt.Task, j.past.started[past.Attempt]
		host := c.join(start.Host, sched.Joined{Shared: true})
		j.results[task.Kind][task.Number], j.hosts[past.Attempt] = &past.Report, host
		j.bad += past.Result.Bad.Count
		j.ledger.Recovered(task.Kind, start.Placement.Locality)
		gone := task.Kind == ids.Map && j.reduces() > 0 && (past.revoked || !c.OutputsOutlive)
		recovered = append(recovered, sched.Recovered{Attempt: past.Attempt, Host: host, Digest: past.Result.Digest, Gone: gone})
	}
	if j.past != nil && j.past.plan != nil {
		c.warn(fmt.Sprintf("%s has a new ApplicationMaster, which has recovered %d finished tasks", j.id, len(recovered)))
	}
	return recovered
}
