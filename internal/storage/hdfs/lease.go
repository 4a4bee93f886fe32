package hdfs

import (
	"crypto/rand"
	"sync"
	"time"
)

// renewEvery is well within the minute after which others may take a file over.
const renewEvery = 20 * time.Second

// lease is the right to write all of a Store's open files.
type lease struct {
	holder string

	mu    sync.Mutex
	files int
	stop  func()
}

func newHolder() string { return "DFSClient_rackfold_" + rand.Text() }

func (s *Store) holdLease() (release func()) {
	l := &s.lease
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.files++; l.files == 1 {
		// The writes themselves report a lease that was lost.
		l.stop = every(renewEvery, func() { _ = s.call("renewLease", Scheme+s.Authority, one[string]{l.holder}, nil) })
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.files--; l.files == 0 {
			l.stop()
		}
	}
}

func every(period time.Duration, do func()) (stop func()) {
	ticker, stopped := time.NewTicker(period), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				do()
			case <-stopped:
				return
			}
		}
	}()
	return sync.OnceFunc(func() { close(stopped) })
}
