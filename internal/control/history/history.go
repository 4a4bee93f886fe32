// Package history keeps each run's event log, settings and task logs, for its owner alone.
package history

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/settings"
)

const (
	eventsFile = "events.jsonl"
	// A job may die after noting an output and before publishing it, so the newest writer is not
	// always the one whose files are there.
	writersKept = 8
)

// History is a folder of runs.
type History struct{ dir string }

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
	return History{dir}, err
}

// Explain adds the folder and the remedy to a failure to write the history.
func (h History) Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write the job's history in %s: %w; move it with -D %s=DIR", h.dir, err, settings.HistoryDir.Name)
}

// runDir is named after the run's first job.
func (h History) runDir(started int64) string {
	return filepath.Join(h.dir, "jobs", ids.Job{Started: started, Number: 1}.String())
}

// Run is the folder of one run of a plan.
type Run struct {
	History
	Dir     string
	Started int64 // no other run in this history has the same
	Log     *events.Log
	file    *os.File
}

// Begin makes a run's folder, and starts its event log. The caller closes the Run.
func (h History) Begin(listener func(events.Event)) (*Run, error) {
	if err := os.MkdirAll(filepath.Join(h.dir, "jobs"), 0o700); err != nil {
		return nil, h.Explain(err)
	}
	r := &Run{History: h, Started: time.Now().UnixMilli()}
	err := os.Mkdir(h.runDir(r.Started), 0o700)
	for errors.Is(err, fs.ErrExist) {
		r.Started++
		err = os.Mkdir(h.runDir(r.Started), 0o700)
	}
	if r.Dir = h.runDir(r.Started); err == nil {
		err = os.Mkdir(r.LogDir(), 0o700)
	}
	if err == nil {
		r.file, err = os.OpenFile(filepath.Join(r.Dir, eventsFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, h.Explain(err)
	}
	r.Log = events.NewLog(r.file, listener)
	return r, nil
}

// Close ends the event log.
func (r *Run) Close() error { return r.Explain(r.file.Close()) }

// LogDir holds the attempts' logs.
func (r *Run) LogDir() string { return filepath.Join(r.Dir, "logs") }

// SaveSettings stores a job's settings with nothing masked, apart from the log that users pass around.
func (r *Run) SaveSettings(job ids.Job, s settings.Settings) error {
	_, err := r.SaveFile(job, "settings.json", func(w io.Writer) error { return json.NewEncoder(w).Encode(s) })
	return err
}

// SaveFile stores a file of a job's, and returns its path.
func (r *Run) SaveFile(job ids.Job, name string, write func(io.Writer) error) (string, error) {
	path := filepath.Join(r.Dir, job.String()+"."+name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	return path, r.Explain(err)
}

// writersFile lists the last jobs that wrote an output, oldest first.
func (h History) writersFile(output string) string {
	return filepath.Join(h.dir, "outputs", fmt.Sprintf("%x", sha256.Sum256([]byte(output))))
}

func (h History) writers(output string) ([]string, error) {
	list, err := os.ReadFile(h.writersFile(output))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(list)), err
}

// NoteOutput records the files that a job is about to publish. The job must hold the output's stage.
func (r *Run) NoteOutput(job ids.Job, output string, files []commit.File) error {
	r.Log.Record(events.Event{Type: events.JobCommitting, Job: job, Files: files})
	writers, err := r.writers(output)
	if err = errors.Join(r.Log.Err(), err); err == nil {
		err = os.MkdirAll(filepath.Dir(r.writersFile(output)), 0o700)
	}
	if err == nil {
		writers = append(writers[max(len(writers)-writersKept+1, 0):], job.String())
		err = os.WriteFile(r.writersFile(output), []byte(strings.Join(writers, "\n")+"\n"), 0o600)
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
	file, err := os.Open(filepath.Join(h.runDir(job.Started), eventsFile))
	if err != nil {
		return nil, false
	}
	defer func() { _ = file.Close() }()
	for event, err := range events.Read(file) {
		if err == nil && event.Type == events.JobCommitting && event.Job == job {
			return event.Files, true
		}
	}
	return nil, false
}
