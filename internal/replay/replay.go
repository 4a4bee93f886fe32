// Package replay runs a map of an earlier job again, by itself and on this machine.
package replay

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/launch/local"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/ship"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

// Options name an attempt, and what is to stand in for the job's own program and shipped files.
type Options struct {
	Attempt        ids.Attempt
	RunDir         string
	Program, Files string
}

// Map is one that is ready to run, any number of times.
type Map struct {
	kept     wire.Replay
	scratch  *scratch.Space
	launcher local.Launcher
}

// Open finds all that an attempt needs. The caller closes the Map.
func Open(store *mount.Table, options Options) (_ *Map, err error) {
	m, id := &Map{}, options.Attempt
	prefix := storage.Join(options.RunDir, id.Task.Job.String()+".")
	err = storage.Read(store, prefix+wire.ReplayFile, func(r io.Reader) error { return gob.NewDecoder(bufio.NewReaderSize(r, 256<<10)).Decode(&m.kept) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the history has nothing to replay %s from: a job keeps that once one of its maps has failed", id.Task.Job)
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", prefix+wire.ReplayFile, err)
	}
	work := &m.kept.Assignment
	switch work.Attempt = id; {
	case id.Task.Kind == ids.Sample:
		work.Inputs = m.kept.Whole
	case uint(id.Task.Number) < uint(len(work.Inputs)):
		work.Inputs = work.Inputs[id.Task.Number:][:1]
	default:
		return nil, fmt.Errorf("%s has only %d maps", id.Task.Job, len(work.Inputs))
	}
	if err := cmp.Or(m.checkInput(store), m.findProgram(options.Program)); err != nil {
		return nil, err
	}
	if m.scratch, err = scratch.Open(store.Settings, store); err != nil {
		return nil, err
	}
	m.launcher.ScratchDirs = m.scratch.Dirs
	if work.Shipped, err = m.findFiles(store, prefix+wire.ShippedFile, options.Files); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close removes all that the runs wrote.
func (m *Map) Close() error { return m.scratch.Remove() }

func (m *Map) checkInput(store storage.Store) error {
	for _, input := range m.kept.Assignment.Inputs {
		for _, split := range input.Splits {
			if split.Path == "" {
				continue
			}
			if _, err := store.Stat(split.Path); err != nil {
				return fmt.Errorf("its input is gone: %w; piped input and the data between steps are temporary, so write them to a folder and run the job on that", err)
			}
		}
	}
	return nil
}

func (m *Map) findProgram(given string) (err error) {
	k := &m.kept
	if build, ok := debug.ReadBuildInfo(); given == "" && ok && build.Path == k.Package {
		k.Binary, err = local.OwnBinary()
		return err
	}
	if given == "" && k.Binary == "" && len(k.Args) > 0 {
		given = k.Args[0]
	}
	if k.Binary, err = exec.LookPath(cmp.Or(given, k.Binary)); err == nil {
		k.Binary, err = filepath.Abs(k.Binary)
	}
	if err != nil {
		return fmt.Errorf("the job's program: %w; build it with go build -o FILE %s, and add --program FILE", err, k.Package)
	}
	return nil
}

func (m *Map) findFiles(store storage.Store, archive, given string) (string, error) {
	if given != "" {
		if _, err := os.ReadDir(given); err != nil {
			return "", fmt.Errorf("--files: %w", err)
		}
		return filepath.Abs(given)
	}
	if _, err := store.Stat(archive); errors.Is(err, fs.ErrNotExist) {
		if m.kept.Assignment.Shipped != "" {
			return "", errors.New("its shipped files were too large to keep; put them in a folder, under the names that the task saw, and add --files DIR")
		}
		return "", nil
	}
	dir := filepath.Join(m.scratch.Dirs[0], "shipped")
	fetched, err := ship.Fetch(store, []ship.File{{Path: archive, Link: "files", Archive: true}}, dir+"-fetched")
	if err == nil {
		err = ship.Localize(fetched, dir)
	}
	return filepath.Join(dir, "files"), err
}

// Run returns the attempt's last report, whose Failure says how it failed. console takes what it prints,
// and may be nil.
func (m *Map) Run(probe *wire.Probe, console *os.File) (report wire.Report, err error) {
	k, work := &m.kept, m.kept.Assignment
	if work.Scratch, err = os.MkdirTemp(m.scratch.Dirs[0], ""); err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work.Scratch)) }()
	if work.Probe = probe; work.OutputDir != "" {
		work.OutputDir = filepath.Join(work.Scratch, "out")
	}
	cmd := &exec.Cmd{Path: k.Binary, Args: k.Args, Env: os.Environ()}
	if info, _ := os.Stat(k.Dir); info != nil {
		cmd.Dir = k.Dir
	}
	for name, value := range k.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if console != nil {
		cmd.Stdout, cmd.Stderr = console, console
	}
	worker, err := m.launcher.Start(cmd, k.LimitMB)
	if err != nil {
		return report, err
	}
	patience := cmp.Or(driver.Millis(settings.TaskTimeout.Get(work.Settings)), 1<<62)
	hang := time.AfterFunc(patience, worker.Kill)
	for err = worker.Send(wire.Order{Program: &k.Program, Run: &work}); err == nil && report.Result == nil && report.Failure == nil; {
		if report, err = worker.Receive(); report.Worked {
			hang.Reset(patience)
		}
	}
	if hung, exit := !hang.Stop(), worker.Wait(); err != nil && hung {
		report.Failure = &wire.Failure{Message: fmt.Sprintf("it made no progress for %v (%s)", patience, settings.TaskTimeout.Name)}
	} else if err != nil {
		report.Failure = &wire.Failure{Message: fmt.Sprint("its worker ", exit)}
	}
	return report, nil
}
