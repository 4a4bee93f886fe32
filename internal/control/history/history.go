// Package history keeps each run's event log, settings and task logs, for its owner alone.
package history

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/local"
)

// What a run's folder holds.
const (
	EventsFile = "events.jsonl"
	LogsFolder = "logs"
	stopFile   = "stop"
)

const (
	outputsFolder = "outputs"
	// A job may die after noting an output and before publishing it, so the newest writer is not
	// always the one whose files are there.
	writersKept = 8
)

// History is a folder of runs.
type History struct {
	dir   string
	store storage.Editor
}

// At returns the history in a folder that is already private.
func At(store storage.Editor, dir string) History { return History{dir, store} }

// Find returns the history that the settings name. It creates nothing.
func Find(s settings.Settings) (History, error) {
	dir := settings.HistoryDir.Get(s)
	if dir == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if !filepath.IsAbs(state) {
			home, err := os.UserHomeDir()
			if err != nil {
				return History{}, fmt.Errorf("no place for the job's history: %w; give one with -D %s=DIR", err, settings.HistoryDir.Name)
			}
			state = filepath.Join(home, ".local", "state")
		}
		dir = filepath.Join(state, "rackfold")
	}
	dir, err := filepath.Abs(dir)
	return History{dir, &local.Editor{Private: true}}, err
}

// Explain adds the folder and the remedy to a failure to write the history.
func (h History) Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write the job's history in %s: %w; move it with -D %s=DIR", h.dir, err, settings.HistoryDir.Name)
}

// RunDir is named after the run's first job.
func (h History) RunDir(started int64) string {
	return storage.Join(h.dir, "jobs", ids.Job{Started: started, Number: 1}.String())
}

// Run is the folder of one run of a plan.
type Run struct {
	History
	Dir     string
	Started int64 // no other run in this history has the same
	Log     *events.Log
	// LogDir, on this machine, holds the attempts' logs.
	LogDir string
	// Sync returns once the log would outlive this process.
	Sync func() error
	file *os.File
}

// Begin makes a run's folder, and starts its event log. The caller closes the Run.
func (h History) Begin(listener func(events.Event)) (*Run, error) {
	if err := os.MkdirAll(filepath.Join(h.dir, "jobs"), 0o700); err != nil {
		return nil, h.Explain(err)
	}
	r := &Run{History: h, Started: time.Now().UnixMilli(), Sync: func() error { return nil }}
	err := os.Mkdir(h.RunDir(r.Started), 0o700)
	for errors.Is(err, fs.ErrExist) {
		r.Started++
		err = os.Mkdir(h.RunDir(r.Started), 0o700)
	}
	if r.Dir = h.RunDir(r.Started); err == nil {
		r.LogDir = filepath.Join(r.Dir, LogsFolder)
		err = errors.Join(os.Mkdir(r.LogDir, 0o700), os.MkdirAll(filepath.Join(h.dir, outputsFolder), 0o700))
	}
	if err == nil {
		r.file, err = os.OpenFile(filepath.Join(r.Dir, EventsFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, h.Explain(err)
	}
	_ = syscall.Flock(int(r.file.Fd()), syscall.LOCK_EX) // without locks, the run only looks dead
	r.Log = events.NewLog(r.file, listener)
	return r, nil
}

// Close ends the event log.
func (r *Run) Close() error { return r.Explain(r.file.Close()) }

// IsRunning reports whether a run on this machine is alive.
func (h History) IsRunning(started int64) bool {
	file, err := os.Open(filepath.Join(h.RunDir(started), EventsFile))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// AskToStop is heard by a run on this machine. A signal would end all of a program that has its own main.
func (h History) AskToStop(started int64) error {
	return os.WriteFile(filepath.Join(h.RunDir(started), stopFile), nil, 0o600)
}

// AskedToStop reports whether AskToStop has been called.
func (r *Run) AskedToStop() bool {
	_, err := os.Stat(filepath.Join(r.Dir, stopFile))
	return err == nil
}

// Runs returns each run's folder.
func (h History) Runs() ([]storage.Info, error) {
	runs, err := h.store.List(storage.Join(h.dir, "jobs"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return runs, err
}

// Events visits a run's, in order.
func (h History) Events(started int64, visit func(events.Event)) error {
	return storage.Read(h.store, storage.Join(h.RunDir(started), EventsFile), func(log io.Reader) error {
		for event, err := range events.Read(bufio.NewReaderSize(log, 256<<10)) {
			if err != nil {
				return err
			}
			visit(event)
		}
		return nil
	})
}

// SaveSettings stores a job's settings with nothing masked, apart from the log that users pass around.
func (r *Run) SaveSettings(job ids.Job, s settings.Settings) error {
	_, err := r.SaveFile(job, "settings.json", func(w io.Writer) error { return json.NewEncoder(w).Encode(s) })
	return err
}

// SaveFile stores a file of a job's, and returns its path.
func (r *Run) SaveFile(job ids.Job, name string, write func(io.Writer) error) (string, error) {
	path := storage.Join(r.Dir, job.String()+"."+name)
	return path, r.Explain(r.store.Write(path, write))
}

// writersFile lists the last jobs that wrote an output, oldest first.
func (h History) writersFile(output string) string {
	return storage.Join(h.dir, outputsFolder, fmt.Sprintf("%x", sha256.Sum256([]byte(output))))
}

func (h History) writers(output string) ([]string, error) {
	var list strings.Builder
	err := storage.CopyTo(&list, h.store, h.writersFile(output))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(list.String()), err
}

// NoteOutput records the files that a job is about to publish. The job must hold the output's stage.
func (r *Run) NoteOutput(job ids.Job, output string, files []commit.File) error {
	r.Log.Record(events.Event{Type: events.JobCommitting, Job: job, Files: files})
	writers, err := r.writers(output)
	if err = errors.Join(r.Log.Err(), r.Sync(), err); err == nil {
		err = r.store.MakeFolder(storage.Dir(r.writersFile(output)))
	}
	if err == nil {
		writers = append(writers[max(len(writers)-writersKept+1, 0):], job.String())
		err = r.store.Write(r.writersFile(output), func(w io.Writer) error {
			_, err := fmt.Fprintln(w, strings.Join(writers, "\n"))
			return err
		})
	}
	return r.Explain(err)
}

// Published returns the file lists of the last jobs that wrote an output, oldest first.
func (h History) Published(output string) ([][]commit.File, error) {
	writers, err := h.writers(output)
	if err != nil {
		return nil, err
	}
	var lists [][]commit.File
	for _, writer := range writers {
		var job ids.Job
		if job.UnmarshalText([]byte(writer)) != nil {
			continue
		}
		if files, found := h.committed(job); found {
			lists = append(lists, files)
		}
	}
	return lists, nil
}

// committed finds nothing in a log that was deleted or damaged, so that --overwrite then refuses.
func (h History) committed(job ids.Job) (files []commit.File, found bool) {
	_ = h.Events(job.Started, func(event events.Event) {
		if event.Type == events.JobCommitting && event.Job == job {
			files, found = event.Files, true
		}
	})
	return files, found
}
