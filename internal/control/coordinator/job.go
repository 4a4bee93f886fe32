package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/wire"
)

type runningJob struct {
	*Job
	id      ids.Job
	results [ids.Kinds][]*wire.Report // by task; nil until it has one
	errors  map[ids.Attempt]string
	hosts   map[ids.Attempt]sched.Host
	ledger  *driver.Ledger // nil until it is submitted
	bad     int            // the results' bad records
	ended   bool
	err     error
}

func newRunningJob(id ids.Job, job *Job) *runningJob {
	return &runningJob{Job: job, id: id, errors: map[ids.Attempt]string{}, hosts: map[ids.Attempt]sched.Host{}}
}

func (c *coordinator) claim(j *runningJob) error {
	if j.Body.Preflight != nil {
		if err := j.Body.Preflight(c.Shipped); err != nil {
			return err
		}
	}
	if j.output == nil {
		return nil
	}
	for _, own := range append([]string{c.History.Dir}, c.Scratch.Dirs...) {
		if dir, _ := c.Store.RealPath(own); strings.HasPrefix(dir, j.output.Dir+"/") {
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
	spec := sched.Submitted{Job: j.id, Phases: j.phases, Options: driver.Options(j.Settings)}
	if spec.Asks = c.Cluster != nil; !spec.Asks {
		spec.RampUp = 0 // on one machine there is no network to keep busy while maps wait
	}
	for _, m := range j.maps {
		plan.Splits, spec.Inputs = append(plan.Splits, m.event()), append(spec.Inputs, sched.Input{Bytes: format.Length(m.Splits), Hosts: c.hostsOf(m)})
	}
	j.ledger = driver.Open(c.History.Log, &c.hosts.Topology, spec, plan)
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
	_ = j.release() // the next run aimed at this output clears what is left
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
