package coordinator

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/storage"
)

// skippedError ends a job that waited for one that did not succeed.
type skippedError struct{ job, cause *runningJob }

func (e skippedError) Error() string {
	return fmt.Sprintf("%s (%q) did not run, since it needs %s (%q)", e.job.id, e.job.Name, e.cause.id, e.cause.Name)
}

// submitReady starts or ends each job that need wait no longer. One pass is enough, since a job comes
// after all that it waits for.
func (c *coordinator) submitReady() {
	c.step(sched.Waiting{Jobs: c.countWaiting()})
	for _, j := range c.jobs {
		failed := slices.IndexFunc(j.After, func(earlier int) bool { return c.jobs[earlier].err != nil })
		switch {
		case j.submitted() || j.ended:
		case failed >= 0:
			c.end(j, events.JobSkipped, skippedError{j, c.jobs[j.After[failed]]})
		case c.ctx.Err() != nil || c.History.Log.Err() != nil:
			c.abort(j, nil)
		case !slices.ContainsFunc(j.After, func(earlier int) bool { return !c.jobs[earlier].ended }):
			c.start(j)
		}
	}
	c.jobEnded = false
	c.step(sched.Waiting{Jobs: c.countWaiting()})
}

func (c *coordinator) countWaiting() (waiting int) {
	for _, j := range c.jobs {
		if !j.submitted() && !j.ended {
			waiting++
		}
	}
	return waiting
}

func (c *coordinator) start(j *runningJob) {
	var err error
	if len(j.After) > 0 {
		if err = j.findLateInput(); err == nil {
			err = j.planTasks(c.stored)
		}
	}
	if err == nil {
		err = c.History.SaveSettings(j.id, j.Settings)
	}
	if err != nil {
		c.end(j, events.JobFailed, fmt.Errorf("%s (%q) could not start: %w", j.id, j.Name, err))
		return
	}
	c.submit(j)
}

// stored returns a channel's files: by job, and in each by input order or by part.
func (c *coordinator) stored(channel int) (files []storage.Info) {
	for _, j := range c.jobs {
		files = append(files, j.stored(channel)...)
	}
	return files
}

func (j *runningJob) stored(channel int) (files []storage.Info) {
	for _, result := range j.inOrder() {
		if file, ok := result.Stored[channel]; ok {
			files = append(files, file)
		}
	}
	return files
}

// discardScratch frees an ended job's map output, and each channel that it was the last to need.
func (c *coordinator) discardScratch(j *runningJob) {
	var paths []string
	for _, report := range j.results[ids.Map] {
		if report != nil && c.Cluster == nil && j.reduces() > 0 && !report.Result.MapOutput.Dropped {
			paths = append(paths, filepath.Dir(shuffle.OutputPath(report.Result.MapOutput.Root, report.Attempt)))
		}
	}
	for _, input := range j.Inputs {
		needs := func(other *runningJob) bool {
			return !other.ended && slices.ContainsFunc(other.Inputs, func(in plan.Input) bool { return in.Channel == input.Channel })
		}
		if input.Channel > 0 && !slices.ContainsFunc(c.jobs, needs) {
			for _, writer := range c.jobs {
				for _, file := range writer.stored(input.Channel) {
					if writer.Step == nil { // else it stays until the graph has finished
						paths = append(paths, file.Path)
					}
				}
			}
		}
	}
	c.Scratch.Discard(paths, c.Store.Remove)
}

// lineage returns a job and all that it waited for, in the plan's order.
func (c *coordinator) lineage(j *runningJob) (jobs []*runningJob) {
	for place, in := range (plan.Plan{Jobs: c.specs()}).Lineage(j.id.Number - 1) {
		if in {
			jobs = append(jobs, c.jobs[place])
		}
	}
	return jobs
}

func (c *coordinator) specs() (specs []plan.Job) {
	for _, j := range c.jobs {
		specs = append(specs, j.Job.Job)
	}
	return specs
}
