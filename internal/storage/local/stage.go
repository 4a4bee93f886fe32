package local

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rackfold/rackfold/internal/dirlock"
	"github.com/rackfold/rackfold/internal/storage"
)

// cleanUpPatience covers the time that a killed run's workers take to clear its stage.
const cleanUpPatience = 2 * time.Second

// stage is a hidden, locked folder beside the output, so that one rename can publish all of it.
type stage struct {
	lock   *dirlock.Lock
	output string
	syncer
}

// Stage implements storage.Store.
func (Store) Stage(dir string) (storage.Stage, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, err
	}
	lock, err := dirlock.Create(storage.StagePath(dir), cleanUpPatience)
	if err != nil {
		return nil, err
	}
	s := &stage{lock, dir, newSyncer()}
	if err := errors.Join(os.RemoveAll(s.Dir()), os.RemoveAll(s.gathered()), os.RemoveAll(s.replaced())); err != nil {
		lock.Unlock()
		return nil, err
	}
	return s, nil
}

// Unstage implements storage.Store.
func (Store) Unstage(dir string) {
	if lock, err := dirlock.Take(storage.StagePath(dir), 100*time.Millisecond); err == nil {
		_ = lock.Remove()
	}
}

func (s *stage) Dir() string      { return filepath.Join(s.lock.Path, "attempts") }
func (s *stage) gathered() string { return filepath.Join(s.lock.Path, "output") }
func (s *stage) replaced() string { return filepath.Join(s.lock.Path, "replaced") }
func (s *stage) Release() error   { return s.lock.Remove() }

func (s *stage) Publish(files []string, replace bool) error {
	gathered := s.gathered()
	if err := cmp.Or(s.await(files), os.Mkdir(gathered, 0o777)); err != nil {
		return err
	}
	folders := map[string]bool{gathered: true}
	for _, file := range files {
		target := filepath.Join(gathered, storage.PublishedName(s, file))
		if dir := filepath.Dir(target); !folders[dir] {
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			for ; !folders[dir]; dir = filepath.Dir(dir) {
				folders[dir] = true
			}
		}
		if err := os.Rename(file, target); err != nil {
			return err
		}
	}
	for dir := range folders {
		if err := syncFolder(dir); err != nil {
			return err
		}
	}
	if err := s.putInPlace(gathered, replace); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(s.output))
}

func (s *stage) putInPlace(gathered string, replace bool) error {
	if _, err := os.Lstat(s.output); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(gathered, s.output) // which itself never replaces a folder
	}
	if !replace {
		return &fs.PathError{Op: "publish", Path: s.output, Err: fs.ErrExist}
	}
	if exchange(gathered, s.output) == nil {
		return nil
	}
	// Not every file system can exchange. On those the output is missing for a moment.
	if err := os.Rename(s.output, s.replaced()); err != nil {
		return err
	}
	if err := os.Rename(gathered, s.output); err != nil {
		return errors.Join(err, os.Rename(s.replaced(), s.output))
	}
	return nil
}

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	// Some file systems keep their folders durable by themselves, and refuse the call.
	if err = dir.Sync(); errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, dir.Close())
}
