package coordinator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

// accept makes a report its task's result, and tells the running reducers of a map's.
func (c *coordinator) accept(j *runningJob, report wire.Report) {
	task := report.Attempt.Task
	j.results[task.Kind][task.Number] = &report
	j.bad += report.Result.Bad.Count
	if len(report.Result.Files) > 0 {
		j.output.Keep(report.Result.Files)
	}
	if task.Kind != ids.Map {
		return
	}
	for id, a := range c.attempts {
		if id.Task.Job == j.id && id.Task.Kind == ids.Reduce {
			a.worker.orders.Put(wire.Order{Outputs: []shuffle.MapOutput{c.outputFor(j, &report, j.hosts[id])}})
		}
	}
}

func (c *coordinator) revoke(revoke sched.Revoke) {
	task := revoke.Attempt.Task
	j := c.job(task.Job)
	j.bad -= j.results[task.Kind][task.Number].Result.Bad.Count
	j.results[task.Kind][task.Number] = nil
	j.ledger.Revoked(revoke, j.errors[revoke.Attempt])
}

// drop gives a task a result with nothing in it.
func (c *coordinator) drop(drop sched.Drop) {
	task := drop.Attempt.Task
	j, result := c.job(task.Job), &wire.Result{}
	why := j.errors[drop.Attempt]
	if task.Kind == ids.Map {
		result.MapOutput = shuffle.MapOutput{Attempt: drop.Attempt, Order: j.maps[task.Number].order, Dropped: true}
	}
	if task.Kind == ids.Sample {
		why = fmt.Sprintf("without a sample, one reducer gets all keys: %s", why)
	}
	j.ledger.Dropped(drop, why)
	c.accept(j, wire.Report{Attempt: drop.Attempt, Result: result})
}

func (j *runningJob) cuts() [][]byte {
	if len(j.results[ids.Sample]) == 0 {
		return nil
	}
	return j.results[ids.Sample][0].Result.Cuts
}

// outputFor tells a reducer on a host where to get a map's output.
func (c *coordinator) outputFor(j *runningJob, report *wire.Report, reducer sched.Host) shuffle.MapOutput {
	output := report.Result.MapOutput
	output.Address = cmp.Or(output.Address, c.shuffleAddress)
	if output.Dropped || j.hosts[report.Attempt] == reducer && settings.DirectReads.Get(j.Settings) {
		output.Address = ""
	}
	return output
}

func (c *coordinator) mapOutputs(j *runningJob, reducer sched.Host) []shuffle.MapOutput {
	outputs := make([]shuffle.MapOutput, 0, len(j.maps))
	for _, report := range j.results[ids.Map] {
		if report != nil {
			outputs = append(outputs, c.outputFor(j, report, reducer))
		}
	}
	return outputs
}

// inOrder returns the results of the maps in input order, and then those of the reducers.
func (j *runningJob) inOrder() []*wire.Result {
	results := make([]*wire.Result, len(j.results[ids.Map])+len(j.results[ids.Reduce]))
	for number, report := range slices.Concat(j.results[ids.Map], j.results[ids.Reduce]) {
		if number < len(j.maps) {
			number = j.maps[number].order
		}
		if report != nil {
			results[number] = report.Result
		}
	}
	return slices.DeleteFunc(results, func(r *wire.Result) bool { return r == nil })
}

// keepShuffleErrors counts them even for an attempt that did not succeed, since they may be why.
func (j *runningJob) keepShuffleErrors(attempt counters.Set) {
	if causes := attempt[counters.ShuffleErrors]; causes != nil {
		j.ledger.Counters.Merge(counters.Set{counters.ShuffleErrors: causes})
		j.ledger.Counters.Add(counters.FailedShuffles, attempt.Get(counters.FailedShuffles))
	}
}

// totals counts each task once, by its result.
func (j *runningJob) totals() counters.Set {
	totals := counters.Set{}
	if j.ledger != nil {
		totals.Merge(j.ledger.Counters)
	}
	for _, report := range slices.Concat(j.results[ids.Map], j.results[ids.Reduce]) {
		if report != nil {
			totals.Merge(report.Counters)
		}
	}
	return totals
}
