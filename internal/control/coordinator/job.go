package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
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
	id       ids.Job
	results  [ids.Kinds][]*wire.Report // by task; nil until it has one
	finished [ids.Kinds]int
	errors   map[ids.Attempt]string
	counters counters.Set // apart from the results'
	progress events.Progress
	ended    bool
	err      error
}

func newRunningJob(id ids.Job, job *Job) *runningJob {
	j := &runningJob{Job: job, id: id, errors: map[ids.Attempt]string{}, counters: counters.Set{}}
	for kind, phase := range job.phases {
		j.results[kind] = make([]*wire.Report, phase.Tasks)
	}
	return j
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

func (c *coordinator) claim(j *runningJob) error {
	err := c.Scratch.NoteStage(j.output.Dir)
	if err == nil {
		err = j.output.Begin()
	}
	if err != nil {
		err, _ = scratch.Explain(err, c.Scratch.Dirs...)
		return err
	}
	return c.History.SaveSettings(j.id, j.settings)
}

func (c *coordinator) submit(j *runningJob) sched.Submitted {
	plan := &events.Plan{Name: j.name, Output: events.URI(j.output.Dir), Reduces: j.reduces(), Settings: j.settings.Masked(), Splits: []events.Split{}}
	for _, split := range j.splits {
		plan.Splits = append(plan.Splits, events.Split{File: events.URI(split.Path), Start: split.Start, Length: split.Length, Order: split.Order})
	}
	c.History.Log.Record(events.Event{Type: events.JobSubmitted, Job: j.id, Plan: plan})
	return sched.Submitted{Job: j.id, Phases: j.phases, SlowStart: settings.SlowStart.Get(j.settings), Reuse: settings.WorkerReuse.Get(j.settings)}
}

func (c *coordinator) recordProgress(j *runningJob) {
	if j.ended {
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
	var files []string
	for _, results := range j.results {
		for _, report := range results {
			files = append(files, report.Result.Files...)
		}
	}
	var historyErr error
	err := j.output.Commit(files, func(files []commit.File) error {
		historyErr = c.History.NoteOutput(j.id, j.output.Dir, files)
		return historyErr
	})
	if err != nil {
		err, _ = scratch.Explain(err)
		c.end(j, events.JobFailed, fmt.Errorf("%s could not commit: %w", j.id, cmp.Or(historyErr, err)))
		return
	}
	c.end(j, events.JobSucceeded, nil)
}

func (c *coordinator) abort(j *runningJob, cause *ids.Attempt) {
	switch {
	case cause != nil:
		c.end(j, events.JobFailed, errors.New(c.explainFailure(j, *cause)))
	case c.ctx.Err() != nil:
		c.end(j, events.JobKilled, fmt.Errorf("%s was stopped: %w", j.id, context.Cause(c.ctx)))
	default:
		c.end(j, events.JobFailed, fmt.Errorf("%s failed: %w", j.id, c.History.Explain(c.History.Log.Err())))
	}
}

func (c *coordinator) explainFailure(j *runningJob, cause ids.Attempt) string {
	task := cause.Task
	lines := []string{fmt.Sprintf("%s failed: %s", j.id, strings.ReplaceAll(j.errors[cause], "\n", "\n    "))}
	failures := 0
	for id := range j.errors {
		if id.Task == task {
			failures++
		}
	}
	lines = append(lines, fmt.Sprintf("  task:  %s", cause))
	if failures > 1 {
		lines[1] += fmt.Sprintf(", the last of %d failed attempts", failures)
	}
	if task.Kind == ids.Map {
		lines = append(lines, fmt.Sprintf("  split: %s", j.splits[task.Number]))
	}
	if info, err := os.Stat(c.logPath(cause)); err == nil && info.Size() > 0 {
		lines = append(lines, "  log:   "+c.logPath(cause))
	}
	return strings.Join(lines, "\n")
}

func (c *coordinator) end(j *runningJob, how events.Type, err error) {
	_ = j.output.Release() // the next run aimed at this output clears what is left
	j.ended, j.err = true, err
	event := events.Event{Type: how, Job: j.id, Counters: j.totals()}
	if err != nil {
		event.Error = err.Error()
	}
	c.History.Log.Record(event)
}
