package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/admin"
	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/resume"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
)

func (r *run) decide(onYARN bool) error {
	if r.Graph == "" {
		if len(r.Resume.Rerun) > 0 {
			return errors.New("a plan of one job is never skipped, so --rerun has no use; --overwrite replaces its output")
		}
		return nil
	}
	place := resume.Place{Store: r.store, History: r.history, DataDir: scratch.StepDirs(r.Program.Settings)}
	if onYARN {
		place.History, place.DataDir = r.home.History, r.home.StepDir
	}
	r.Jobs, r.Resume.All = slices.Clone(r.Jobs), r.Resume.All || r.Overwrite
	return place.Decide(&r.Plan, r.Resume)
}

// reuseAll needs no coordinator, and adds nothing to the history.
func (r *run) reuseAll() (outcomes []Outcome) {
	ended := make([]coordinator.Outcome, len(r.Jobs))
	for i, job := range r.Jobs {
		record := job.Step.Record
		if ended[i] = (coordinator.Outcome{ID: record.Job, Name: job.Name, Counters: record.Counters}); job.Fate() == plan.Reuse {
			r.show(events.Event{Type: events.JobReused, Job: ids.Job{Started: record.Job.Started, Number: i + 1}, Plan: &events.Plan{Name: job.Name}, Counters: record.Counters})
		}
	}
	resume.Finish(r.store, r.Jobs)
	outcomes, _ = r.conclude(ended, nil) // none has failed
	return outcomes
}

func (r *run) tellWhatIsKept(ended []coordinator.Outcome) {
	var kept []string
	failed := false
	for i, outcome := range ended {
		job := r.Jobs[i]
		if failed = failed || outcome.Err != nil; outcome.Err != nil || job.Step == nil || job.Fate() == plan.Hold {
			continue
		}
		if kept = append(kept, job.Name); job.Name == r.Resume.Until {
			r.console.printf("Stopped after %q, whose output is %s\n", job.Name, strings.TrimPrefix(job.Output, "file:"))
		}
	}
	for _, outcome := range ended {
		if outcome.Skipped && outcome.Err != nil && len(ended) > 1 {
			r.console.printf("%v\n", outcome.Err)
		}
	}
	if failed && kept != nil {
		r.console.printf("Running it again resumes after the steps that have succeeded: %s\n", strings.Join(kept, ", "))
	}
}

func (r *run) preview(ctx context.Context, onYARN bool) error {
	site, err := r.machine()
	if onYARN {
		site, err = r.home.Site(ctx)
		site.Published = r.published
	}
	if err != nil {
		return err
	}
	jobs, err := site.Prepare(r.Plan, r.Overwrite)
	if err != nil {
		return err
	}
	rows := []string{"Step\tWould\tAfter\tSplits\tReducers\tOutput"}
	for i, job := range jobs {
		spec, after := r.Jobs[i], []string{}
		for _, earlier := range spec.After {
			after = append(after, r.Jobs[earlier].Name)
		}
		maps, reduces := job.Tasks()
		tasks := fmt.Sprintf("%d\t%d", maps, reduces)
		if spec.Fate() != plan.Run {
			tasks = "-\t-"
		} else if set, isSet := settings.Reduces.Lookup(spec.Settings); len(after) > 0 {
			tasks = "?\t" + map[bool]string{true: fmt.Sprint(set), false: "?"}[isSet]
		}
		if spec.Passes {
			spec.Output = "(temporary)"
		}
		would := map[plan.Fate]string{plan.Run: "run", plan.Reuse: "skip", plan.Hold: "wait"}[spec.Fate()]
		rows = append(rows, strings.Join([]string{spec.Name, would, cmp.Or(strings.Join(after, ","), "-"), tasks, spec.Output}, "\t"))
	}
	return admin.Table(r.DryRun, rows...)
}
