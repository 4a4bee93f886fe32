// Package scratch keeps a run's private folders for temporary data, and clears those of dead runs.
package scratch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rackfold/rackfold/internal/dirlock"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

const (
	folderPrefix = "rackfold-scratch-"
	stepPrefix   = "rackfold-step-"
	// StepsKept is how long the data of an unfinished graph waits to be resumed.
	StepsKept = 14 * 24 * time.Hour
	// stagesFile lists the outputs that the run has staged, each ended by a NUL.
	stagesFile = "staged-outputs"
)

// Space is one run's scratch: a locked folder in each of the chosen places.
type Space struct {
	Dirs       []string
	locks      []*dirlock.Lock
	discarding sync.WaitGroup
}

// Open makes the folders, and first clears what dead runs left in the same places.
func Open(s settings.Settings, store storage.Store) (*Space, error) {
	space := &Space{}
	for _, parent := range parents(s) {
		sweep(parent, store)
		lock, err := create(parent)
		if err != nil {
			_ = space.Remove()
			return nil, fmt.Errorf("no scratch folder can be made in %s: %w; choose another place with -D %s=DIR", parent, err, settings.LocalDirs.Name)
		}
		space.Dirs, space.locks = append(space.Dirs, lock.Path), append(space.locks, lock)
	}
	return space, nil
}

func create(parent string) (*dirlock.Lock, error) {
	parent, err := filepath.Abs(parent)
	if err == nil {
		err = os.MkdirAll(parent, 0o700)
	}
	if err != nil {
		return nil, err
	}
	return dirlock.Create(filepath.Join(parent, folderPrefix+rand.Text()[:12]), time.Second)
}

// StepDirs names the folders that outlive a run of an unfinished graph.
func StepDirs(s settings.Settings) func(key string) string {
	places := parents(s)
	return func(key string) string {
		parent, _ := filepath.Abs(places[int(key[0])%len(places)]) // fails only without a working folder
		return filepath.Join(parent, stepPrefix+key)
	}
}

// MakePrivate makes a folder, or sees that the one that exists is this user's.
func MakePrivate(dir string) error {
	lock, err := dirlock.Create(dir, time.Second)
	if err == nil {
		lock.Unlock()
	}
	return err
}

func parents(s settings.Settings) []string {
	var dirs []string
	for dir := range strings.SplitSeq(settings.LocalDirs.Get(s), ",") {
		if dir = strings.TrimSpace(dir); dir != "" {
			dirs = append(dirs, strings.TrimPrefix(dir, "file://"))
		}
	}
	if len(dirs) > 0 {
		return dirs
	}
	// Scratch holds what does not fit in memory, so a folder that is memory is the last choice.
	cache, _ := os.UserCacheDir()
	for _, dir := range []string{os.TempDir(), "/var/tmp", cache} {
		if writableDisk(dir) {
			return []string{dir}
		}
	}
	return []string{os.TempDir()}
}

// NoteStage records that the run has staged an output, for whoever clears up if it dies.
func (s *Space) NoteStage(output string) error {
	file, err := os.OpenFile(filepath.Join(s.Dirs[0], stagesFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(output + "\x00")
	return errors.Join(err, file.Close())
}

// Discard starts to delete files or folders of the run. What is left goes at its end.
func (s *Space) Discard(paths []string, remove func(string) error) {
	s.discarding.Go(func() {
		// Freeing gigabytes of cached pages takes the kernel a while, so use several cores.
		var group errgroup.Group
		group.SetLimit(8)
		for _, path := range paths {
			group.Go(func() error { return remove(path) })
		}
		_ = group.Wait()
	})
}

// Remove deletes the folders.
func (s *Space) Remove() (err error) {
	s.discarding.Wait()
	for _, lock := range s.locks {
		err = errors.Join(err, lock.Remove())
	}
	return err
}

func sweep(parent string, store storage.Store) {
	entries, _ := os.ReadDir(parent) // if it cannot be read, creating in it will say so
	for _, entry := range entries {
		isStep := strings.HasPrefix(entry.Name(), stepPrefix)
		if !isStep && !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		info, err := entry.Info()
		if err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && (!isStep || time.Since(info.ModTime()) > StepsKept) {
			ClearAbandoned(filepath.Join(parent, entry.Name()), store, 0)
		}
	}
}

// ClearAbandoned removes a run's folder and its staged outputs, if the run is dead or dies within
// patience. What cannot be removed is left for the next run to try.
func ClearAbandoned(dir string, store storage.Store, patience time.Duration) {
	lock, err := dirlock.Take(dir, patience)
	if err != nil {
		return
	}
	outputs, _ := os.ReadFile(filepath.Join(dir, stagesFile))
	for output := range strings.SplitSeq(string(outputs), "\x00") {
		if output != "" {
			store.Unstage(output)
		}
	}
	_ = lock.Remove()
}

// DiskFull reports whether an error comes from a full disk, a quota or a limit on a file's size.
func DiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// Explain adds the remedy to an error that comes from a full disk. It leaves others alone.
func Explain(err error, scratchDirs ...string) error {
	failure, ok := errors.AsType[*fs.PathError](err)
	if !ok || !DiskFull(err) {
		return err
	}
	for _, dir := range scratchDirs {
		if strings.HasPrefix(failure.Path, dir+"/") || strings.HasPrefix(failure.Path, filepath.Join(filepath.Dir(dir), stepPrefix)) {
			return fmt.Errorf("the scratch folder %s is full (%w): free some space there, or move it with -D %s=DIR",
				filepath.Dir(dir), failure.Err, settings.LocalDirs.Name)
		}
	}
	folder, _, _ := strings.Cut(storage.Dir(failure.Path), "/"+storage.StagePrefix)
	return fmt.Errorf("the disk that holds %s is full (%w): free some space there, or write the output elsewhere", folder, failure.Err)
}
