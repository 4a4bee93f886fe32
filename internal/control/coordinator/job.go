package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

type runningJob struct {
	*Job
	id      ids.Job
	results [ids.Kinds][]*wire.Report // by task; nil until it has one
	errors  map[ids.Attempt]string
	hosts   map[ids.Attempt]sched.Host
	ledger  *driver.Ledger // nil until it is submitted
	lock    storage.Stage  // nil unless lockStep has taken one
	bad     int            // the results' bad records
	ended   bool
	err     error
}

func newRunningJob(id ids.Job, job *Job) *runningJob {
	return &runningJob{Job: job, id: id, errors: map[ids.Attempt]string{}, hosts: map[ids.Attempt]sched.Host{}}
}

// claimAll takes every output or none, before anything of an earlier run is touched.
func (c *coordinator) claimAll() (err error) {
	for _, stage := range []func(*runningJob) error{c.preflight, c.claim, c.lockStep, c.confirmStep, c.beginStep} {
		for _, j := range c.jobs {
			if err == nil && j.Fate() != plan.Hold {
				err = stage(j)
			}
		}
	}
	if err != nil {
		for _, j := range c.jobs {
			err = errors.Join(err, j.release())
		}
	}
	return err
}

func (c *coordinator) preflight(j *runningJob) error {
	if j.Body.Preflight == nil || j.Fate() != plan.Run {
		return nil
	}
	err := j.Body.Preflight(c.Shipped)
	if err != nil && len(c.jobs) > 1 {
		err = fmt.Errorf("step %q: %w", j.Job.Job.Name, err)
	}
	return err
}

func (c *coordinator) claim(j *runningJob) error {
	if j.output == nil {
		return nil
	}
	for _, own := range append([]string{c.History.Dir}, c.Scratch.Dirs...) {
		if dir, _ := c.Store.RealPath(own); storage.Within(dir, j.output.Dir) {
			return fmt.Errorf("output %s would hold the run's own folder %s; choose another", j.Output, own)
		}
	}
	err := c.Scratch.NoteStage(j.output.Dir)
	if err == nil && j.Passes {
		err = c.makeStepDir(j)
	}
	if err == nil {
		err = j.output.Begin()
	}
	return scratch.Explain(err, c.Scratch.Dirs...)
}

func (j *runningJob) release() (err error) {
	if j.output != nil {
		err = j.output.Release()
	}
	if j.lock != nil {
		err, j.lock = errors.Join(err, j.lock.Release()), nil
	}
	return err
}

// outline is what is known of a job before its tasks are planned.
func (c *coordinator) outline(j *runningJob) *events.Plan {
	outline := &events.Plan{Name: j.Name, Settings: settings.Settings{}, Splits: []events.Split{}}
	if !j.Passes {
		outline.Output = events.URI(j.OutputDir())
	}
	for _, earlier := range j.After {
		outline.After = append(outline.After, c.jobs[earlier].id)
	}
	return outline
}

func (c *coordinator) submit(j *runningJob) {
	for kind, phase := range j.phases {
		j.results[kind] = make([]*wire.Report, phase.Tasks)
	}
	logged := c.outline(j)
	logged.Reduces, logged.Settings = j.reduces(), j.Settings.Masked()
	spec := sched.Submitted{Job: j.id, Phases: j.phases, Options: driver.Options(j.Settings)}
	if spec.Asks = c.Cluster != nil; !spec.Asks {
		spec.RampUp = 0 // on one machine there is no network to keep busy while maps wait
	}
	for _, m := range j.maps {
		logged.Splits, spec.Inputs = append(logged.Splits, m.event()), append(spec.Inputs, sched.Input{Bytes: format.Length(m.Splits), Hosts: c.hostsOf(m)})
	}
	j.ledger = driver.Open(c.History.Log, &c.hosts.Topology, spec, logged)
	if c.Application != nil {
		spec.FirstTry, spec.Recovered = c.FirstTry, c.recover(j)
	}
	c.step(spec)
}

func (j *runningJob) submitted() bool { return j.ledger != nil }

func (j *runningJob) recordProgress() {
	if j.submitted() && !j.ended {
		j.ledger.RecordProgress()
	}
}

func (c *coordinator) commit(j *runningJob) {
	j.recordProgress()
	if err := c.publish(j); err != nil {
		c.end(j, events.JobFailed, fmt.Errorf("%s could not commit: %w", j.id, err))
	} else {
		c.end(j, events.JobSucceeded, nil)
	}
}

func (c *coordinator) publish(j *runningJob) error {
	if err := c.confirmReads(j); err != nil {
		return err
	}
	files, err := c.keepBadRecords(j)
	if err != nil {
		return scratch.Explain(err)
	}
	if j.output == nil {
		return c.saveStep(j, nil)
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
		if historyErr = c.saveStep(j, files); historyErr == nil {
			historyErr = c.History.NoteOutput(j.id, j.output.Dir, files)
		}
		return historyErr
	})
	return cmp.Or(historyErr, scratch.Explain(err))
}

func (c *coordinator) abort(j *runningJob, cause *ids.Attempt) {
	j.recordProgress()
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
	if j.Step == nil { // else later jobs may read it, so it stays ours until the run ends
		_ = j.release() // the next run aimed at this output clears what is left
	}
	j.ended, j.err, c.jobEnded = true, err, true
	c.discardScratch(j)
	event := events.Event{Type: how, Job: j.id, Counters: j.totals()}
	if err != nil {
		event.Error = err.Error()
	} else if c.Application != nil {
		for _, file := range j.stored(j.Keep) {
			event.Stored = append(event.Stored, events.Split{File: file.Path, Length: file.Size})
		}
	}
	c.History.Log.Record(event)
}
