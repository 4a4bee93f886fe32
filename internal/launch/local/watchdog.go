package local

import (
	"sync"
	"time"
)

// watchdog kills each worker that, with its children, stays above its memory. One look at the system's
// processes serves all workers.
type watchdog struct {
	mu      sync.Mutex
	watched map[int]*watched // by process group; nil while nothing is looking
}

type watched struct {
	limit   int64
	wasOver bool
	kill    func(used int64)
}

func (w *watchdog) watch(group int, limit int64, kill func(used int64)) (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watched == nil {
		w.watched = map[int]*watched{}
		go w.patrol()
	}
	w.watched[group] = &watched{limit: limit, kill: kill}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.watched, group)
	}
}

func (w *watchdog) patrol() {
	for {
		time.Sleep(lookEvery)
		w.mu.Lock()
		limits := map[int]int64{}
		for group, entry := range w.watched {
			limits[group] = entry.limit
		}
		if len(limits) == 0 {
			w.watched = nil
			w.mu.Unlock()
			return
		}
		w.mu.Unlock()
		w.judge(groupMemory(limits))
	}
}

// judge forgives one look, which may fall just before a collection, unless the excess is gross.
func (w *watchdog) judge(used map[int]int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for group, entry := range w.watched {
		over := used[group] > entry.limit
		if over && (entry.wasOver || used[group] > 2*entry.limit) {
			entry.kill(used[group])
		}
		entry.wasOver = over
	}
}
