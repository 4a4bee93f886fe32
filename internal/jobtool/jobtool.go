// Package jobtool is `rackfold job`. It reads the event logs, so running and finished jobs look alike.
package jobtool

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/admin"
	"github.com/rackfold/rackfold/internal/application"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/storage"
)

const (
	// runsListed bounds the logs that a plain -list reads.
	runsListed   = 20
	killPatience = time.Minute
)

type tool struct {
	ctx   context.Context
	store *mount.Table
	local history.History
	home  *application.Home // nil unless the settings name a cluster
	out   io.Writer
}

// Run takes the arguments after "job".
func Run(ctx context.Context, store *mount.Table, args []string, out io.Writer) (err error) {
	t := &tool{ctx: ctx, store: store, out: out}
	if t.local, err = history.Find(store.Settings); err != nil {
		return err
	}
	if t.home, _ = application.FindHome(store); t.home != nil { // local jobs need no cluster
		store.Gone = t.home.HasEnded
	}
	switch line := strings.Join(args, " "); {
	case line == "-list" || line == "-list all":
		return t.list(len(args) > 1)
	case len(args) == 2 && args[0] == "-logs":
		return t.logs(args[1])
	case len(args) == 2 && args[0] == "-status":
		return t.with(args[1], t.status)
	case len(args) == 2 && args[0] == "-kill":
		return t.with(args[1], t.kill)
	case len(args) == 4 && args[0] == "-counter":
		return t.with(args[1], func(j *job) error { return t.counter(j, args[2], args[3]) })
	default:
		return admin.ErrUsage
	}
}

// parseID takes a job's id, or an application's for its first job.
func parseID(text string) (id ids.Job, err error) {
	if app, ok := yarn.ParseApplicationID(text); ok {
		return ids.Job{Started: application.Started(app), Number: 1}, nil
	}
	err = id.UnmarshalText([]byte(text))
	return id, err
}

func (t *tool) with(text string, use func(*job) error) error {
	id, err := parseID(text)
	if err != nil {
		return err
	}
	jobs, err := t.read(id.Started)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(jobs, func(j *job) bool { return j.id == id })
	if i < 0 {
		return fmt.Errorf("the run of %s has no job %d, or has not started it", jobs[0].id, id.Number)
	}
	return use(jobs[i])
}

func (t *tool) list(all bool) error {
	runs, err := t.local.Runs()
	if t.home != nil {
		more, clusterErr := t.home.Runs()
		runs, err = append(runs, more...), cmp.Or(err, clusterErr)
	}
	slices.SortFunc(runs, func(a, b storage.Info) int {
		return cmp.Or(a.Modified.Compare(b.Modified), cmp.Compare(a.Path, b.Path))
	})
	rows := []string{"JobId\tState\tStarted\tMap\tReduce\tWhere\tName"}
	for i, run := range runs {
		id, idErr := parseID(path.Base(run.Path))
		if idErr != nil || !all && i < len(runs)-runsListed {
			continue
		}
		jobs, _ := t.read(id.Started) // -status tells why one cannot be read
		for _, j := range jobs {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%d%%\t%d%%\t%s\t%q", j.id, j.state, cmp.Or(j.started, run.Modified).Local().Format(time.DateTime), j.progress.Map, j.progress.Reduce, j.where, j.plan.Name))
		}
	}
	if !all && len(runs) > runsListed {
		rows = append(rows, fmt.Sprintf("-list all has %d earlier runs too", len(runs)-runsListed))
	}
	return cmp.Or(admin.Table(t.out, rows...), err)
}

func (t *tool) status(j *job) error {
	text := fmt.Sprintf("Job: %s\nJob name: %q\nJob state: %s\nRuns in: %s\nNumber of maps: %d\nNumber of reduces: %d\nmap() completion: %.2f\nreduce() completion: %.2f\n",
		j.id, j.plan.Name, j.state, j.where, len(j.plan.Splits), j.plan.Reduces, float64(j.progress.Map)/100, float64(j.progress.Reduce)/100)
	if j.why != "" {
		text += "Reason: " + j.why + "\n"
	}
	_, err := fmt.Fprintf(t.out, "%sHistory: %s\n%s", text, j.dir, j.totals())
	return err
}

func (t *tool) counter(j *job, group, name string) error {
	count, known := j.totals().Lookup(group, name)
	if !known {
		return fmt.Errorf("%s has no counter %q in the group %q; -status lists them", j.id, name, group)
	}
	_, err := fmt.Fprintln(t.out, count)
	return err
}

// kill stops a job's whole run.
func (t *tool) kill(j *job) (err error) {
	if !j.runIsAlive {
		return fmt.Errorf("%s has already ended, as %s", j.id, j.state)
	}
	if application.IsOnYARN(j.id.Started) {
		err = t.home.Kill(t.ctx, j.application)
	} else if err = t.local.AskToStop(j.id.Started); err == nil {
		for start := time.Now(); t.local.IsRunning(j.id.Started); time.Sleep(20 * time.Millisecond) {
			if time.Since(start) > killPatience {
				return fmt.Errorf("%s has not stopped; is its client suspended?", j.id)
			}
		}
	}
	if err == nil {
		_, err = fmt.Fprintln(t.out, "Killed job", j.id)
	}
	return err
}

// logs prints those of a job's whole run, or of one attempt.
func (t *tool) logs(text string) error {
	var attempt ids.Attempt
	id, err := parseID(text)
	wanted := func(string) bool { return true }
	if attempt.UnmarshalText([]byte(text)) == nil {
		id, err, wanted = attempt.Task.Job, nil, func(name string) bool { return name == text }
	}
	var jobs []*job
	if err == nil {
		jobs, err = t.read(id.Started)
	}
	if err != nil {
		return err
	}
	if application.IsOnYARN(id.Started) {
		if err = storage.Read(t.store, storage.Join(jobs[0].dir, application.LogsFile), func(r io.Reader) error { return t.copyLogs(r, wanted) }); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	files, err := t.store.List(storage.Join(jobs[0].dir, history.LogsFolder))
	for _, file := range files {
		if name := strings.TrimSuffix(path.Base(file.Path), ".log"); err == nil && file.Size > 0 && wanted(name) {
			_, err = io.WriteString(t.out, application.LogHeading(name))
			err = cmp.Or(err, storage.CopyTo(t.out, t.store, file.Path))
		}
	}
	return err
}

func (t *tool) copyLogs(book io.Reader, wanted func(attempt string) bool) error {
	lines, out := bufio.NewScanner(book), bufio.NewWriter(t.out)
	lines.Buffer(nil, 1<<20)
	for copying := false; lines.Scan(); {
		if name := strings.Trim(lines.Text(), "=<> "); strings.HasPrefix(name, "attempt_") && application.LogHeading(name) == lines.Text()+"\n" {
			copying = wanted(name)
		}
		if copying {
			_, _ = fmt.Fprintln(out, lines.Text()) // Flush reports it
		}
	}
	return cmp.Or(lines.Err(), out.Flush())
}
