package client

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
)

// plainProgressEvery keeps a log of a long job short.
const plainProgressEvery = time.Second

// leastLossTold, in seconds, keeps the doctor from troubling a quick job.
const leastLossTold = 1

// console turns a run's events into text for a person. It needs nothing but the event log.
type console struct {
	out           io.Writer
	bars          *bars // nil unless out is a terminal
	jobs          map[ids.Job]*jobView
	history, logs string
	quiet         bool
	// summary has a few lines on each job that has succeeded.
	summary string
	run     *model.Run
}

type jobView struct {
	submitted     time.Time
	progress      events.Progress
	shown         events.Progress
	shownAt       time.Time
	logs, retried int
	firstFailure  string
	bad           *events.Kept
	dropped       []events.Event
	trial         string
	plan          *events.Plan
}

func newConsole(out io.Writer, quiet bool) *console {
	c := &console{out: out, quiet: quiet, run: model.New(0), jobs: map[ids.Job]*jobView{}}
	if file, ok := out.(*os.File); ok && !quiet && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		c.bars = &bars{terminal: file}
	}
	return c
}

func (c *console) printf(format string, args ...any) {
	out := c.out
	if c.bars != nil {
		out = c.bars.above()
	}
	_, _ = fmt.Fprintf(out, format, args...) // a job does not fail for want of an audience
}

// chat is printf for what a quiet run leaves out.
func (c *console) chat(format string, args ...any) {
	if !c.quiet {
		c.printf(format, args...)
	}
}

// summarise repeats what matters most, where it would else be lost among the counters or not be told.
func (c *console) summarise() {
	if c.summary != "" && (c.quiet || len(c.jobs) > 1) {
		c.chat("Summary:\n")
		c.printf("%s", c.summary)
	}
	worst, of := doctor.Finding{LostSeconds: leastLossTold}, ids.Job{}
	for _, j := range c.run.Jobs {
		if state, _ := j.State(); state == model.Succeeded && j.Seconds()+c.run.Queued.Seconds() > worst.LostSeconds {
			if found := doctor.Examine(j, nil); len(found) > 0 && found[0].LostSeconds > worst.LostSeconds {
				worst, of = found[0], j.ID
			}
		}
	}
	if worst.Name != "" {
		c.printf("Doctor: %s    For the evidence: rackfold doctor %s\n", worst.Brief(), of)
	}
}

func (c *console) close() {
	if c.bars != nil {
		c.bars.close()
	}
}

func (c *console) show(event events.Event) {
	c.run.Hear(event)
	id := event.About()
	j := c.jobs[id]
	if event.Log != "" {
		j.logs++
	}
	switch event.Type {
	case events.JobSubmitted:
		if j == nil { // else a new ApplicationMaster has taken it up
			c.start(event)
		}
	case events.JobReused:
		c.printf("Skipping %q, which is up to date\n", event.Plan.Name)
	case events.JobProgress:
		j.progress = *event.Progress
		if c.bars != nil {
			c.bars.set(id, j.progress)
		} else if event.Time.Sub(j.shownAt) >= plainProgressEvery {
			c.printProgress(id, event.Time)
		}
	case events.AttemptFailed, events.AttemptRevoked:
		// The cause waits for the job's end, where it is told once however often it struck.
		if event.Error != "" {
			if j.retried++; j.retried == 1 {
				j.firstFailure = fmt.Sprintf("%s: %s", event.Attempt, strings.ReplaceAll(event.Error, "\n", "\n    "))
			}
		}
	case events.TaskDropped:
		j.dropped = append(j.dropped, event)
	case events.Warning:
		c.printf("warning: %s\n", event.Error)
	case events.BadRecordsKept:
		j.bad = event.Kept
	case events.JobSucceeded, events.JobFailed, events.JobKilled:
		c.finish(event)
	default:
	}
}

func (c *console) start(event events.Event) {
	c.jobs[event.Job] = &jobView{submitted: event.Time, plan: event.Plan}
	if share, set := settings.Sample.Lookup(event.Plan.Settings); set && event.Plan.Output != "" {
		c.jobs[event.Job].trial = fmt.Sprintf("%.4g%%", 100*share)
	}
	c.chat("Running job: %s (%q, %s, %s)\n", event.Job, event.Plan.Name, plural(len(event.Plan.Splits), "map"), plural(event.Plan.Reduces, "reducer"))
	if c.bars != nil {
		c.bars.add(event.Job, event.Plan.Reduces > 0)
	} else {
		c.printProgress(event.Job, event.Time)
	}
}

func (c *console) printProgress(id ids.Job, now time.Time) {
	j, which := c.jobs[id], ""
	if len(c.jobs) > 1 {
		which = " " + id.String()
	}
	j.shown, j.shownAt = j.progress, now
	c.chat("map %d%% reduce %d%%%s\n", j.progress.Map, j.progress.Reduce, which)
}

func (c *console) finish(event events.Event) {
	j := c.jobs[event.Job]
	if j == nil { // it never started
		return
	}
	if c.bars != nil {
		c.bars.remove(event.Job)
	} else if j.shown != j.progress {
		c.printProgress(event.Job, event.Time)
	}
	if event.Type != events.JobSucceeded {
		return
	}
	if j.retried > 0 && j.dropped == nil {
		c.printf("warning: %s failed and ran again; the first was %s\n", plural(j.retried, "attempt"), j.firstFailure)
	}
	if j.logs > 0 {
		c.printf("Task logs: %s (%s printed something)\n", c.logs, plural(j.logs, "attempt"))
	}
	c.chat("History: %s\n", c.history)
	seconds := event.Time.Sub(j.submitted).Seconds()
	c.chat("Job %s completed successfully in %.2f s\n%s", event.Job, seconds, event.Counters)
	c.summary += fmt.Sprintf("%q took %.2f s", j.plan.Name, seconds)
	if j.plan.Output != "" {
		c.summary += " and wrote " + events.Path(j.plan.Output)
	}
	c.summary += strings.Join(append([]string{""}, event.Counters.Users()...), "\n    ") + "\n"
	// These come last, where they are seen.
	for _, drop := range j.dropped {
		c.printf("warning: %s, since %s failed for good: %s\n", j.lacking(drop.Attempt.Task), drop.Attempt.Task, strings.ReplaceAll(drop.Error, "\n", "\n    "))
	}
	if j.bad != nil {
		c.printf("warning: skipped %s, which %s lists\n", plural(j.bad.Records, "bad record"), j.bad.File)
	}
	if j.trial != "" {
		c.printf("This was a trial, on about %s of the input.\n", j.trial)
	}
}

// lacking says what a dropped task has cost.
func (j *jobView) lacking(task ids.Task) string {
	switch task.Kind {
	case ids.Map:
		var names []string
		for _, split := range j.plan.Splits[task.Number].All() {
			names = append(names, split.String())
		}
		return "the output lacks the records of " + strings.Join(names, ", ")
	case ids.Reduce:
		return fmt.Sprintf("the output lacks part %d", task.Number)
	default:
		return "the parts are uneven"
	}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
