package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

type runningJob struct {
	*Job
	id               ids.Job
	results          [ids.Kinds][]*wire.Report // by task; nil until it has one
	finished         [ids.Kinds]int
	errors           map[ids.Attempt]string
	counters         counters.Set // apart from the results'
	progress         events.Progress
	bad              int // the results' bad records
	submitted, ended bool
	err              error
}

func newRunningJob(id ids.Job, job *Job) *runningJob {
	return &runningJob{Job: job, id: id, errors: map[ids.Attempt]string{}, counters: counters.Set{}}
}

func (j *runningJob) cuts() [][]byte {
	if len(j.results[ids.Sample]) == 0 {
		return nil
	}
	return j.results[ids.Sample][0].Result.Cuts
}

func (j *runningJob) mapOutputs() []shuffle.MapOutput {
	outputs := make([]shuffle.MapOutput, 0, j.finished[ids.Map])
	for _, report := range j.results[ids.Map] {
		if report != nil {
			outputs = append(outputs, report.Result.MapOutput)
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

func (c *coordinator) claim(j *runningJob) error {
	if j.output == nil {
		return nil
	}
	for _, own := range append([]string{c.History.Dir}, c.Scratch.Dirs...) {
		if dir, _ := filepath.EvalSymlinks(own); strings.HasPrefix(dir, j.output.Dir+"/") {
			return fmt.Errorf("output %s would hold the run's own folder %s; choose another", j.Output, own)
		}
	}
	err := c.Scratch.NoteStage(j.output.Dir)
	if err == nil {
		err = j.output.Begin()
	}
	return scratch.Explain(err, c.Scratch.Dirs...)
}

func (j *runningJob) release() error {
	if j.output == nil {
		return nil
	}
	return j.output.Release()
}

func (c *coordinator) submit(j *runningJob) {
	j.submitted = true
	for kind, phase := range j.phases {
		j.results[kind] = make([]*wire.Report, phase.Tasks)
	}
	plan := &events.Plan{Name: j.Name, Reduces: j.reduces(), Settings: j.Settings.Masked(), Splits: []events.Split{}}
	if j.output != nil {
		plan.Output = events.URI(j.output.Dir)
	}
	for _, earlier := range j.After {
		plan.After = append(plan.After, c.jobs[earlier].id)
	}
	for _, m := range j.maps {
		plan.Splits = append(plan.Splits, m.event())
	}
	c.History.Log.Record(events.Event{Type: events.JobSubmitted, Job: j.id, Plan: plan})
	c.step(sched.Submitted{Job: j.id, Phases: j.phases, SlowStart: settings.SlowStart.Get(j.Settings), Reuse: settings.WorkerReuse.Get(j.Settings)})
}

func (c *coordinator) recordProgress(j *runningJob) {
	if j.ended || !j.submitted {
		return
	}
	var running [ids.Kinds]float64
	for id, a := range c.attempts {
		if id.Task.Job == j.id {
			running[id.Task.Kind] += a.report.Progress
		}
	}
	percent := func(kind ids.Kind) int {
		if tasks := j.phases[kind].Tasks; tasks > 0 {
			return int(100 * (float64(j.finished[kind]) + running[kind]) / float64(tasks))
		}
		return 100 * int(ids.Reduce-kind) // as Hadoop shows it: no maps are all done, no reducers not begun
	}
	if progress := (events.Progress{Map: percent(ids.Map), Reduce: percent(ids.Reduce)}); progress != j.progress {
		j.progress = progress
		c.History.Log.Record(events.Event{Type: events.JobProgress, Job: j.id, Progress: &progress})
	}
}

func (c *coordinator) commit(j *runningJob) {
	c.recordProgress(j)
	if err := c.publish(j); err != nil {
		c.end(j, events.JobFailed, fmt.Errorf("%s could not commit: %w", j.id, err))
	} else {
		c.end(j, events.JobSucceeded, nil)
	}
}

func (c *coordinator) publish(j *runningJob) error {
	files, err := c.keepBadRecords(j)
	if err != nil || j.output == nil {
		return scratch.Explain(err)
	}
	for _, result := range j.inOrder() {
		files = append(files, result.Files...)
	}
	files, clashes, err := j.output.Settle(files)
	if err != nil {
		return scratch.Explain(err)
	}
	if len(clashes) > 0 {
		c.History.Log.Record(events.Event{Type: events.Warning, Job: j.id, Error: fmt.Sprintf(
			"several tasks wrote different files called %q; the output has the last one's, and the others' in %s", clashes[0], commit.ClashFolder)})
	}
	var historyErr error
	err = j.output.Commit(files, func(files []commit.File) error {
		historyErr = c.History.NoteOutput(j.id, j.output.Dir, files)
		return historyErr
	})
	return cmp.Or(historyErr, scratch.Explain(err))
}

func (c *coordinator) abort(j *runningJob, cause *ids.Attempt) {
	c.recordProgress(j)
	switch {
	case cause != nil:
		c.end(j, events.JobFailed, errors.New(c.explainFailure(j, *cause)))
	case c.ctx.Err() != nil:
		c.end(j, events.JobKilled, fmt.Errorf("%s was stopped: %w", j.id, context.Cause(c.ctx)))
	default:
		c.end(j, events.JobFailed, fmt.Errorf("%s failed: %w", j.id, c.History.Explain(c.History.Log.Err())))
	}
}

func (c *coordinator) end(j *runningJob, how events.Type, err error) {
	_ = j.release() // the next run aimed at this output clears what is left
	j.ended, j.err, c.jobEnded = true, err, true
	c.discardScratch(j)
	event := events.Event{Type: how, Job: j.id, Counters: j.totals()}
	if err != nil {
		event.Error = err.Error()
	}
	c.History.Log.Record(event)
}
