package jobtool

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/application"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/settings"
)

// run is what the jobs of one share.
type run struct {
	dir, where  string
	application yarn.ApplicationID
	runIsAlive  bool
	// unfinished is the state of a job with no end in the log, and excuse the reason.
	unfinished, excuse string
}

// job is what the log says of one.
type job struct {
	*run
	id         ids.Job
	state, why string
	started    time.Time
	plan       events.Plan
	progress   events.Progress
	byTask     map[ids.Task]counters.Set
	final      counters.Set
}

var endStates = map[events.Type]string{events.JobSucceeded: "SUCCEEDED", events.JobReused: "SUCCEEDED", events.JobFailed: "FAILED", events.JobKilled: "KILLED", events.JobSkipped: "SKIPPED"}

func (j *job) hear(event events.Event) {
	if event.Plan != nil {
		j.plan = *event.Plan
	}
	switch event.Type {
	case events.JobWaiting:
		j.state = strings.Replace(j.unfinished, "RUNNING", "PREP", 1)
	case events.JobSubmitted:
		j.state, j.started = j.unfinished, cmp.Or(j.started, event.Time)
	case events.JobProgress:
		j.progress = *event.Progress
	case events.AttemptSucceeded:
		if event.Attempt.Task.Kind != ids.Sample {
			j.byTask[event.Attempt.Task] = event.Counters
		}
	case events.AttemptRevoked:
		delete(j.byTask, event.Attempt.Task)
	default:
		if state := endStates[event.Type]; state != "" {
			j.state, j.why, j.final = state, event.Error, event.Counters
		}
	}
}

// totals has, until the job ends, those of its finished tasks.
func (j *job) totals() counters.Set {
	if j.final != nil {
		return j.final
	}
	sum := counters.Set{}
	for _, task := range j.byTask {
		sum.Merge(task)
	}
	return sum
}

// findRun asks whether it is alive before its log is read, so that one that ends meanwhile is not taken for dead.
func (t *tool) findRun(started int64) (*run, error) {
	if !application.IsOnYARN(started) {
		r := &run{dir: t.local.RunDir(started), where: "local", runIsAlive: t.local.IsRunning(started), unfinished: "RUNNING"}
		if !r.runIsAlive {
			r.unfinished, r.excuse = "KILLED", "its client has died"
		}
		_, err := t.store.Stat(r.dir)
		return r, err
	}
	if t.home == nil {
		return nil, fmt.Errorf("that job ran on YARN; point %s at the cluster's settings", settings.ConfVariable)
	}
	id, err := t.home.Application(started)
	if err != nil {
		return nil, err
	}
	r := &run{dir: t.home.RunDir(started), where: id.String(), application: id, unfinished: "RUNNING"}
	report, err := t.home.Manager.Report(t.ctx, id)
	switch r.runIsAlive = err == nil && report.State < yarn.Finished; {
	case yarn.IsUnknown(err):
		r.unfinished, r.excuse = "KILLED", "the ResourceManager no longer knows it"
	case err != nil:
		r.unfinished, r.excuse = "UNKNOWN", err.Error()
	case report.State != yarn.Running:
		r.unfinished, r.excuse = cmp.Or(map[yarn.State]string{yarn.Finished: "FAILED", yarn.Failed: "FAILED", yarn.Killed: "KILLED"}[report.State], "PREP"), containers.Explain(report.Diagnostics)
	}
	return r, nil
}

// read returns a run's jobs, and at least its first.
func (t *tool) read(started int64) (jobs []*job, err error) {
	first := ids.Job{Started: started, Number: 1}
	r, err := t.findRun(started)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s in your history; rackfold job -list shows what is", first)
	} else if err != nil {
		return nil, err
	}
	find := func(id ids.Job) *job {
		i := slices.IndexFunc(jobs, func(j *job) bool { return j.id == id })
		if i < 0 {
			i, jobs = len(jobs), append(jobs, &job{run: r, id: id, state: r.unfinished, why: r.excuse, byTask: map[ids.Task]counters.Set{}})
		}
		return jobs[i]
	}
	find(first)
	from := t.local
	if application.IsOnYARN(started) {
		from = t.home.History
	}
	err = from.Events(started, func(event events.Event) {
		if id := event.About(); id != (ids.Job{}) {
			find(id).hear(event)
		}
	})
	if errors.Is(err, fs.ErrNotExist) { // it has not started
		err = nil
	}
	return jobs, err
}
