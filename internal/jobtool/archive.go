package jobtool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/admin"
	"github.com/rackfold/rackfold/internal/application"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
)

// Archive is a user's runs, on this machine and on YARN.
type Archive struct {
	ctx   context.Context
	store *mount.Table
	local history.History
	home  *application.Home // nil unless the settings name a cluster
}

// Open finds the histories that the store's settings name.
func Open(ctx context.Context, store *mount.Table) (a *Archive, err error) {
	a = &Archive{ctx: ctx, store: store}
	a.home, _ = application.FindHome(store) // local jobs need no cluster
	a.local, err = history.Find(store.Settings)
	return a, err
}

// parseID takes a job's id, or an application's for its first job.
func parseID(text string) (id ids.Job, err error) {
	if app, ok := yarn.ParseApplicationID(text); ok {
		return ids.Job{Started: application.Started(app), Number: 1}, nil
	}
	err = id.UnmarshalText([]byte(text))
	return id, err
}

// Runs returns those that can be listed, oldest first.
func (a *Archive) Runs() (started []int64, err error) {
	runs, err := a.local.Runs()
	if a.home != nil {
		more, clusterErr := a.home.Runs()
		runs, err = append(runs, more...), cmp.Or(err, clusterErr)
	}
	slices.SortFunc(runs, func(a, b storage.Info) int {
		return cmp.Or(a.Modified.Compare(b.Modified), cmp.Compare(a.Path, b.Path))
	})
	for _, run := range runs {
		if id, idErr := parseID(path.Base(run.Path)); idErr == nil {
			started = append(started, id.Started)
		}
	}
	return started, err
}

// Find is Open and then Job.
func Find(ctx context.Context, store *mount.Table, id string) (*model.Job, error) {
	a, err := Open(ctx, store)
	if err != nil {
		return nil, err
	}
	return a.Job(id)
}

// Job reads one by its id, or by its application's.
func (a *Archive) Job(text string) (*model.Job, error) {
	id, err := parseID(text)
	if err != nil {
		return nil, err
	}
	run := model.New(id.Started)
	if err := a.Update(run); err != nil {
		return nil, err
	}
	if run.Job(id) == nil {
		return nil, fmt.Errorf("the run of %s has no job %d, or has not started it", run.Jobs[0].ID, id.Number)
	}
	return run.Job(id), nil
}

// Update asks whether a run is alive before its log is read, so that one that ends meanwhile is not taken for dead.
func (a *Archive) Update(run *model.Run) error {
	find := a.findLocal
	if application.IsOnYARN(run.Started) {
		find = a.findOnYARN
	}
	if err := find(run); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s in your history; rackfold job -list shows what is", run.Jobs[0].ID)
	} else if err != nil {
		return err
	}
	return run.CatchUp(a.store)
}

func (a *Archive) findLocal(r *model.Run) error {
	if r.Dir, r.Where = a.local.RunDir(r.Started), cmp.Or(r.Where, "local"); !a.local.IsRunning(r.Started) {
		r.Unfinished, r.Excuse = model.Killed, "its client has died"
	}
	_, err := a.store.Stat(r.Dir)
	return err
}

func (a *Archive) findOnYARN(r *model.Run) error {
	if a.home == nil {
		return fmt.Errorf("that job ran on YARN; point %s at the cluster's settings", settings.ConfVariable)
	}
	id, err := a.home.Application(r.Started)
	if err != nil {
		return err
	}
	r.Dir, r.Where, r.Unfinished, r.Excuse = a.home.RunDir(r.Started), id.String(), model.Running, ""
	ctx, cancel := context.WithTimeout(a.ctx, admin.Patience)
	defer cancel()
	switch report, err := a.home.Manager.Report(ctx, id); {
	case yarn.IsUnknown(err):
		r.Unfinished, r.Excuse = model.Killed, "the ResourceManager no longer knows it"
	case err != nil:
		r.Unfinished, r.Excuse = model.Unknown, err.Error()
	case report.State != yarn.Running:
		ended := map[yarn.State]model.State{yarn.Finished: model.Failed, yarn.Failed: model.Failed, yarn.Killed: model.Killed}
		r.Unfinished, r.Excuse = cmp.Or(ended[report.State], model.Waiting), containers.Explain(report.Diagnostics)
	}
	return nil
}

// Logs returns the end of what each of some attempts has printed.
func (a *Archive) Logs(run *model.Run, attempts []ids.Attempt) (map[ids.Attempt]string, error) {
	if application.IsOnYARN(run.Started) {
		return a.home.Logs(run, attempts)
	}
	logs := map[ids.Attempt]string{}
	for _, id := range attempts {
		logs[id] = string(task.LogEnd(storage.Join(run.Dir, history.LogsFolder, id.String()+".log")))
	}
	return logs, nil
}

// copyLogs writes the wanted attempts' logs, each under a heading.
func (a *Archive) copyLogs(out io.Writer, run *model.Run, wanted func(attempt string) bool) error {
	if application.IsOnYARN(run.Started) {
		return a.home.ReadLogs(run.Started, func(attempt string, text []byte) (err error) {
			if wanted(attempt) {
				_, err = fmt.Fprintf(out, "%s%s", application.LogHeading(attempt), text)
			}
			return err
		})
	}
	files, err := a.store.List(storage.Join(run.Dir, history.LogsFolder))
	for _, file := range files {
		if name := strings.TrimSuffix(path.Base(file.Path), ".log"); err == nil && file.Size > 0 && wanted(name) {
			_, err = io.WriteString(out, application.LogHeading(name))
			err = cmp.Or(err, storage.CopyTo(out, a.store, file.Path))
		}
	}
	return err
}
