package coordinator

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/resume"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

func (c *coordinator) makeStepDir(j *runningJob) error {
	if storage.IsLocal(j.Step.Dir) {
		return scratch.MakePrivate(j.Step.Dir)
	}
	return c.Store.MakeFolder(j.Step.Dir)
}

// lockStep keeps other runs from a step's data, and from an output that an earlier master has published.
func (c *coordinator) lockStep(j *runningJob) (err error) {
	var place string
	switch {
	case j.done && j.past.plan.Output != "":
		place = j.past.plan.Output
	case j.Step != nil && (j.Passes || j.Output == ""):
		place = j.Step.Dir
	default:
		return nil
	}
	if err = c.Scratch.NoteStage(place); err == nil {
		j.lock, err = c.Store.Stage(place)
	}
	if err != nil {
		return fmt.Errorf("the data of step %q: %w", j.Job.Job.Name, err)
	}
	return nil
}

// confirmStep sees that no run has come between the client's decision and our locks.
func (c *coordinator) confirmStep(j *runningJob) error {
	if j.Step == nil || c.Application != nil && c.FirstTry > 0 {
		return nil
	}
	now, err := c.History.Record(j.Step.Key)
	if err == nil && now.Job != j.Step.Last {
		err = fmt.Errorf("another run has just been at step %q; run this one again", j.Job.Job.Name)
	}
	return err
}

// confirmReads sees that the reused outputs are still as they were. They are not locked, so that runs can share them.
func (c *coordinator) confirmReads(j *runningJob) error {
	for _, place := range j.Reads {
		if writer := c.jobs[place]; writer.Fate() == plan.Reuse {
			dir, err := storage.Locate(c.Store, writer.Output)
			if err != nil || !commit.Holds(c.Store, dir, writer.Step.Record.Files) {
				return fmt.Errorf("its input %s has been changed during this run; run it again", writer.Output)
			}
		}
	}
	return nil
}

// beginStep voids the last result of a job that is to run again. The run must hold all its outputs.
func (c *coordinator) beginStep(j *runningJob) (err error) {
	if j.Step == nil || j.Fate() != plan.Run || j.past != nil {
		return nil
	}
	if j.Step.Last != (ids.Job{}) {
		err = c.History.SaveRecord(j.Step.Key, j.Step.Record)
	}
	if err == nil && !j.Passes {
		if err = c.Store.Remove(j.Step.Dir); err == nil {
			err = c.makeStepDir(j)
		}
	}
	return err
}

// sharedDir takes what a job's attempts make for later ones. If empty, that is their scratch folder.
func (c *coordinator) sharedDir(j *runningJob) string {
	switch {
	case j.Step != nil:
		return j.Step.Dir
	case c.Application != nil:
		return c.SharedDir
	default:
		return ""
	}
}

// saveStep comes before the commit, so that a later run knows every output that it may find.
func (c *coordinator) saveStep(j *runningJob, output []commit.File) error {
	if j.Step == nil {
		return nil
	}
	record := j.Step.Record
	record.Job, record.Files, record.Counters = j.id, output, j.totals()
	for _, earlier := range j.After {
		record.Needs = append(record.Needs, c.jobs[earlier].maker())
	}
	files, err := resume.DataFiles(c.Store, j.Step.Dir)
	if err != nil {
		return fmt.Errorf("its data for later steps: %w", err)
	}
	for _, result := range j.inOrder() {
		for _, channel := range slices.Sorted(maps.Keys(result.Stored)) {
			stored := result.Stored[channel]
			record.Data = append(record.Data, plan.DataFile{File: files[path.Base(stored.Path)], Channel: channel, Length: stored.Size})
		}
		if result.Bad.Count > 0 {
			record.Data = append(record.Data, plan.DataFile{File: files[path.Base(result.Bad.File)]})
		}
	}
	return c.History.SaveRecord(j.Step.Key, record)
}

// maker returns the job, of this run or an earlier one, that made its result.
func (j *runningJob) maker() ids.Job {
	if j.Fate() == plan.Reuse {
		return j.Step.Record.Job
	}
	return j.id
}

// announce logs the graph, and settles the jobs that do not run.
func (c *coordinator) announce() {
	for _, j := range c.jobs {
		event := events.Event{Type: events.JobWaiting, Job: j.id, Plan: c.outline(j)}
		if j.ended = j.Fate() != plan.Run; j.Fate() == plan.Reuse {
			event.Type, event.Counters = events.JobReused, j.Step.Record.Counters
			j.reuse()
		}
		if j.past == nil && j.Fate() != plan.Hold && len(c.jobs) > 1 {
			c.History.Log.Record(event)
		}
	}
}

// reuse gives a job results that stand for those of an earlier run's tasks.
func (j *runningJob) reuse() {
	reports := []*wire.Report{{Counters: j.Step.Record.Counters, Result: &wire.Result{}}}
	for _, file := range j.Step.Record.Data {
		at := storage.Join(j.Step.Dir, file.Name)
		result := &wire.Result{Stored: map[int]storage.Info{file.Channel: {Path: at, Size: file.Length}}}
		if file.Channel == 0 {
			result = &wire.Result{Bad: wire.BadRecords{Count: 1, File: at}}
		}
		reports = append(reports, &wire.Report{Result: result})
	}
	j.results[ids.Reduce] = reports
}

// finishSteps keeps only the data that a later run could use, and then lets other runs in.
func (c *coordinator) finishSteps() {
	for _, j := range c.jobs {
		if j.Passes && j.output != nil {
			_ = j.output.Release() // its stage lies in the step's folder
		}
		if j.err != nil && j.Step != nil {
			_ = c.Store.Remove(j.Step.Dir) // else a later sweep has it
		}
	}
	if !slices.ContainsFunc(c.jobs, func(j *runningJob) bool { return j.err != nil }) {
		resume.Finish(c.Store, c.specs())
	}
	for _, j := range c.jobs {
		_ = j.release() // the next run aimed at it clears what is left
	}
}
