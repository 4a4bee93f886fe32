// Package jobtool is the verbs that look at jobs: job, doctor, ui and replay. They read the event logs, so
// running and finished jobs look alike.
package jobtool

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rackfold/rackfold/internal/admin"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/mount"
)

const (
	// runsListed bounds the logs that a plain -list reads.
	runsListed   = 20
	killPatience = time.Minute
)

type tool struct {
	*Archive
	out io.Writer
}

// newFlags leaves the complaint about a wrong one to its caller.
func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// Run takes the arguments after "job".
func Run(ctx context.Context, store *mount.Table, args []string, out io.Writer) error {
	archive, err := Open(ctx, store)
	if err != nil {
		return err
	}
	t := tool{archive, out}
	switch line := strings.Join(args, " "); {
	case line == "-list" || line == "-list all":
		return t.list(len(args) > 1)
	case len(args) == 2 && args[0] == "-logs":
		return t.logs(args[1])
	case len(args) == 2 && args[0] == "-status":
		return t.with(args[1], t.status)
	case len(args) == 2 && args[0] == "-report":
		return t.with(args[1], t.report)
	case len(args) == 2 && args[0] == "-kill":
		return t.with(args[1], t.kill)
	case len(args) == 4 && args[0] == "-counter":
		return t.with(args[1], func(j *model.Job) error { return t.counter(j, args[2], args[3]) })
	default:
		return admin.ErrUsage
	}
}

func (t tool) with(id string, use func(*model.Job) error) error {
	j, err := t.Job(id)
	if err != nil {
		return err
	}
	return use(j)
}

func (t tool) list(all bool) error {
	runs, err := t.Runs()
	earlier := max(len(runs)-runsListed, 0)
	if all {
		earlier = 0
	}
	rows := []string{"JobId\tState\tStarted\tMap\tReduce\tWhere\tName"}
	for _, started := range runs[earlier:] {
		run := model.New(started)
		if t.Update(run) != nil && run.Dir == "" { // -status tells why one cannot be read
			continue
		}
		for _, j := range run.Jobs {
			state, _ := j.State()
			start := "-"
			if !j.Start.IsZero() {
				start = j.Start.Local().Format(time.DateTime)
			}
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%d%%\t%d%%\t%s\t%q", j.ID, state, start, j.Progress.Map, j.Progress.Reduce, run.Where, j.Plan.Name))
		}
	}
	if earlier > 0 {
		rows = append(rows, fmt.Sprintf("-list all has %d earlier runs too", earlier))
	}
	return cmp.Or(admin.Table(t.out, rows...), err)
}

func (t tool) status(j *model.Job) error {
	state, why := j.State()
	text := fmt.Sprintf("Job: %s\nJob name: %q\nJob state: %s\nRuns in: %s\nNumber of maps: %d\nNumber of reduces: %d\nmap() completion: %.2f\nreduce() completion: %.2f\n",
		j.ID, j.Plan.Name, state, j.Run.Where, len(j.Plan.Splits), j.Plan.Reduces, float64(j.Progress.Map)/100, float64(j.Progress.Reduce)/100)
	if why != "" {
		text += "Reason: " + why + "\n"
	}
	_, err := fmt.Fprintf(t.out, "%sHistory: %s\n%s", text, j.Run.Dir, j.Totals())
	return err
}

func (t tool) counter(j *model.Job, group, name string) error {
	count, known := j.Totals().Lookup(group, name)
	if !known {
		return fmt.Errorf("%s has no counter %q in the group %q; -status lists them", j.ID, name, group)
	}
	_, err := fmt.Fprintln(t.out, count)
	return err
}

// kill stops a job's whole run.
func (t tool) kill(j *model.Job) (err error) {
	if state, _ := j.State(); !j.Run.IsAlive() {
		return fmt.Errorf("%s has already ended, as %s", j.ID, state)
	}
	if app, onYARN := yarn.ParseApplicationID(j.Run.Where); onYARN {
		err = t.home.Kill(t.ctx, app)
	} else if err = t.local.AskToStop(j.ID.Started); err == nil {
		for start := time.Now(); t.local.IsRunning(j.ID.Started); time.Sleep(20 * time.Millisecond) {
			if time.Since(start) > killPatience {
				return fmt.Errorf("%s has not stopped; is its client suspended?", j.ID)
			}
		}
	}
	if err == nil {
		_, err = fmt.Fprintln(t.out, "Killed job", j.ID)
	}
	return err
}

// logs prints those of a job's whole run, or of one attempt.
func (t tool) logs(text string) error {
	var attempt ids.Attempt
	job, wanted := text, func(string) bool { return true }
	if attempt.UnmarshalText([]byte(text)) == nil {
		job, wanted = attempt.Task.Job.String(), func(name string) bool { return name == text }
	}
	return t.with(job, func(j *model.Job) error { return t.copyLogs(t.out, j.Run, wanted) })
}
