// Package application runs a plan as one application of YARN: it submits it, follows it, and is its
// ApplicationMaster. Client and master share only files on HDFS, so neither needs to reach the other.
package application

import (
	"context"
	"crypto/rand"
	"encoding/gob"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/hdfs"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	// numbersPerCluster packs an application's two numbers into a job's first, which makes it unique in the cluster.
	numbersPerCluster = 1_000_000
	// LogsFile lies in a run's history, and has its attempts' logs one after another.
	LogsFile = "logs.txt"

	ticketFile, profilesFile = "ticket", "profiles"
	dataFolder               = "data"
	// What nothing has claimed for these times is removed.
	runsKept, cacheKept = 24 * time.Hour, 7 * 24 * time.Hour
)

// Started returns the first number in the ids of an application's jobs.
func Started(id yarn.ApplicationID) int64 { return id.Cluster*numbersPerCluster + int64(id.Number) }

// IsOnYARN tells such a number from a local run's, which is a time.
func IsOnYARN(started int64) bool { return started > 1e16 }

// Home is a user's private folder on a cluster.
type Home struct {
	history.History
	Dir     string
	Store   *mount.Table
	Manager yarn.Client
	files   *hdfs.Store
}

// FindHome makes no connection yet. It returns nil if the settings name no HDFS.
// It lets the store tell which applications have ended.
func FindHome(store *mount.Table) (*Home, error) {
	s := store.Settings
	dir, err := store.Resolve(settings.StagingDir.Get(s))
	if err != nil || storage.IsLocal(dir) {
		return nil, err
	}
	addresses, _ := settings.ResourceManagers(s)
	h := &Home{history.At(store, dir), dir, store, yarn.NewClient(addresses, settings.User(s)), store.HDFS(dir)}
	store.Gone = h.HasEnded
	return h, nil
}

// HasEnded lets a store take over the stage of an application that is gone.
func (h *Home) HasEnded(owner string) bool {
	id, isApplication := yarn.ParseApplicationID(owner)
	if !isApplication {
		return false
	}
	report, err := h.Manager.Report(context.Background(), id)
	return yarn.IsUnknown(err) || err == nil && report.State >= yarn.Finished
}

// Application finds a run's.
func (h *Home) Application(started int64) (yarn.ApplicationID, error) {
	entries, err := h.files.List(h.RunDir(started))
	for _, entry := range entries {
		if id, ok := yarn.ParseApplicationID(path.Base(entry.Path)); ok {
			return id, nil
		}
	}
	if err == nil {
		err = fmt.Errorf("%s names no application", h.RunDir(started))
	}
	return yarn.ApplicationID{}, err
}

// workDir holds what an application needs only while it runs.
func (h *Home) workDir(id yarn.ApplicationID, names ...string) string {
	return storage.Join(storage.Join(h.Dir, "running", id.String()), names...)
}

// StepDir names the folder of what a step of a graph makes for later ones.
func (h *Home) StepDir(key string) string { return storage.Join(h.Dir, dataFolder, key) }

// TempDir makes a folder, which the caller removes.
func (h *Home) TempDir() (string, error) {
	if err := h.makePrivate(); err != nil {
		return "", err
	}
	dir := storage.Join(h.Dir, "cache", rand.Text()) // where the sweep finds it
	return dir, h.files.MakeFolder(dir)
}

func (h *Home) makePrivate() error {
	if err := h.files.MakePrivateFolder(h.Dir); err != nil {
		return fmt.Errorf("the staging folder: %w; choose another with -D %s=DIR", err, settings.StagingDir.Name)
	}
	return nil
}

// ticket is all that an ApplicationMaster is to do.
type ticket struct {
	Jobs      []plan.Job // with their input listed, and no bodies
	Program   wire.Program
	Overwrite bool
	Outputs   []string
	Published map[string][][]commit.File // by output
	Largest   yarn.Resource
	Files     []yarn.NamedFile
	// SmallMB is the ApplicationMaster's memory, if it is to run the tasks itself.
	SmallMB int
	// ClientClears is set if the client has results to fetch from the workDir.
	ClientClears bool
}

func (h *Home) readTicket(id yarn.ApplicationID) (t ticket, err error) {
	err = storage.Read(h.files, h.workDir(id, ticketFile), func(r io.Reader) error { return gob.NewDecoder(r).Decode(&t) })
	return t, err
}

// Clear removes what an application that has ended left behind. What it cannot, a later sweep does.
func (h *Home) Clear(id yarn.ApplicationID) {
	t, _ := h.readTicket(id)
	for _, output := range t.Outputs {
		h.Store.Unstage(output)
	}
	_ = h.files.Remove(h.workDir(id))
}

// sweep clears up after applications that were killed with no client there, and drops old programs.
func (h *Home) sweep(ctx context.Context) {
	running, _ := h.files.List(storage.Join(h.Dir, "running"))
	for _, entry := range running {
		id, ok := yarn.ParseApplicationID(path.Base(entry.Path))
		report, err := h.Manager.Report(ctx, id)
		// One that is unknown may be about to be submitted, and the client of one that has finished may be fetching.
		old := time.Since(entry.Modified) > runsKept && (yarn.IsUnknown(err) || report.State == yarn.Finished)
		if ok && (old || report.State > yarn.Finished) {
			h.Clear(id)
		}
	}
	for dir, kept := range map[string]time.Duration{"cache": cacheKept, dataFolder: scratch.StepsKept} {
		entries, _ := h.files.List(storage.Join(h.Dir, dir))
		for _, entry := range entries {
			if time.Since(entry.Modified) > kept {
				_ = h.files.Remove(entry.Path)
			}
		}
	}
}
