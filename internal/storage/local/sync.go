package local

import (
	"errors"
	"os"
	"sync"
)

// maxSyncs bounds the files that are open for it. Those that wait together share a commit of the disk's journal.
const maxSyncs = 16

// syncer makes files durable in the background, each once.
type syncer struct {
	turns   chan struct{}
	results map[string]func() error
}

func newSyncer() syncer { return syncer{make(chan struct{}, maxSyncs), map[string]func() error{}} }

// Keep implements storage.Stage.
func (s syncer) Keep(files []string) {
	for _, path := range files {
		if s.results[path] != nil {
			continue
		}
		result := sync.OnceValue(func() error {
			s.turns <- struct{}{}
			defer func() { <-s.turns }()
			return syncFile(path)
		})
		s.results[path] = result
		go func() { _ = result() }() // await has the error
	}
}

func (s syncer) await(files []string) error {
	s.Keep(files)
	for _, path := range files {
		if err := s.results[path](); err != nil {
			return err
		}
	}
	return nil
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	if info, statErr := file.Stat(); statErr != nil || info.Size() > 0 { // its folder's sync will keep an empty one
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
