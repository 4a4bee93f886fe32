package hdfs

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rackfold/rackfold/internal/storage"
)

const (
	attemptsFolder = "attempts"
	// An owner touches its folder, and one that has not for staleAfter counts as gone.
	touchEvery, staleAfter = time.Minute, 10 * time.Minute
	parallelRenames        = 16
)

// stage is a hidden folder beside the output, with one folder in it that is named after its owner. An
// owner whose stage was taken over can write nothing more, since that folder is never made again.
type stage struct {
	store       *Store
	output, own string
	stop        func()
}

func processOwner() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s,%d,%s", host, os.Getpid(), rand.Text()[:8])
}

func (s *Store) isGone(owner storage.Info) bool {
	name := path.Base(owner.Path)
	here, _ := os.Hostname()
	if parts := strings.Split(name, ","); len(parts) == 3 && parts[0] == here {
		if pid, err := strconv.Atoi(parts[1]); err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			return true
		}
	}
	return time.Since(owner.Modified) > staleAfter || s.Gone != nil && s.Gone(name)
}

// Stage implements storage.Store.
func (s *Store) Stage(dir string) (storage.Stage, error) {
	owner, place := s.Owner, storage.StagePath(dir)
	if owner == "" {
		owner = processOwner()
	}
	st := &stage{store: s, output: dir, own: storage.Join(place, owner)}
	err := s.claim(place, owner)
	if errors.Is(err, fs.ErrExist) {
		if err = s.Touch(st.own); err == nil { // it is ours from an earlier try
			err = st.undoCommit()
		} else {
			s.Unstage(dir)
			err = s.claim(place, owner)
		}
	}
	if err != nil {
		if owners, _ := s.List(place); len(owners) > 0 && errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("another run, %s, is writing it", path.Base(owners[0].Path))
		}
		return nil, err
	}
	st.stop = every(touchEvery, func() { _ = s.Touch(st.own) }) // the attempts notice a stage that is gone
	return st, nil
}

// undoCommit clears what an owner that died in its commit had made. Only attempts' own folders stay.
func (st *stage) undoCommit() error {
	entries, err := st.store.List(st.Dir())
	for _, entry := range entries {
		if !strings.HasPrefix(path.Base(entry.Path), "attempt_") {
			err = errors.Join(err, st.store.Remove(entry.Path))
		}
	}
	if _, statErr := st.store.Stat(st.replaced()); statErr == nil {
		_ = st.store.Rename(st.replaced(), st.output, false) // which fails if the new output got there
	}
	return errors.Join(err, st.store.Remove(st.gathered()), st.store.Remove(st.replaced()))
}

// claim makes the stage appear with its owner inside.
func (s *Store) claim(place, owner string) error {
	draft := place + "-" + rand.Text()
	err := s.mkdir(storage.Join(draft, owner, attemptsFolder), 0o777, true)
	if err == nil {
		if err = s.Rename(draft, place, false); err != nil {
			_ = s.Remove(draft) // an empty, hidden folder does no harm
		}
	}
	return err
}

// Unstage implements storage.Store.
func (s *Store) Unstage(dir string) {
	if owners, err := s.List(storage.StagePath(dir)); err == nil && (len(owners) == 0 || s.isGone(owners[0])) {
		for _, owner := range owners {
			_ = s.Remove(owner.Path)
		}
		s.removeIfEmpty(storage.StagePath(dir))
	}
}

// removeIfEmpty spares a stage that another run has made meanwhile.
func (s *Store) removeIfEmpty(place string) { _ = s.remove(place, false) }

func (st *stage) Dir() string      { return storage.Join(st.own, attemptsFolder) }
func (st *stage) gathered() string { return storage.Join(st.own, "output") }
func (st *stage) replaced() string { return storage.Join(st.own, "replaced") }

// Keep has nothing to do, since a closed file is on its DataNodes.
func (*stage) Keep([]string) {}

func (st *stage) Release() error {
	st.stop()
	defer st.store.removeIfEmpty(storage.Dir(st.own))
	return st.store.Remove(st.own)
}

func (st *stage) Publish(files []string, replace bool) error {
	s := st.store
	if err := s.mkdir(st.gathered(), 0o777, false); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(parallelRenames)
	for _, file := range files {
		group.Go(func() error {
			target := storage.Join(st.gathered(), storage.PublishedName(st, file))
			if dir := storage.Dir(target); dir != st.gathered() {
				if err := s.mkdir(dir, 0o777, true); err != nil {
					return err
				}
			}
			return s.Rename(file, target, false)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	err := s.Rename(st.gathered(), st.output, false)
	if !replace || !errors.Is(err, fs.ErrExist) {
		return err
	}
	// HDFS cannot exchange two folders, so the output is missing for a moment.
	if err := s.Rename(st.output, st.replaced(), false); err != nil {
		return err
	}
	if err := s.Rename(st.gathered(), st.output, false); err != nil {
		return errors.Join(err, s.Rename(st.replaced(), st.output, false))
	}
	return nil
}
