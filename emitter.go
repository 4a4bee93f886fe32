package rackfold

import (
	"context"

	"github.com/rackfold/rackfold/internal/counters"
)

// Emitter takes the output of a mapper or a reducer, and gives access to its task. It must be used by
// one goroutine at a time.
type Emitter[K, V any] struct {
	emit func(K, V)
	task *taskRun
}

// Emit passes a record on. When it returns, the caller may change key and val. If it fails, as on a full
// disk, the task fails once the current call to the mapper or the reducer has returned.
func (e *Emitter[K, V]) Emit(key K, val V) { e.emit(key, val) }

// Context is done once the task has failed or ended.
func (e *Emitter[K, V]) Context() context.Context { return e.task.ctx }

// Setting returns the job's value of a key, or its default.
func (e *Emitter[K, V]) Setting(key string) string { return e.task.Settings.Text(key) }

// File returns the path of the file that the mapper is reading. It is empty in a reducer.
func (e *Emitter[K, V]) File() string { return e.task.Split.Path }

// Counter returns a counter of the job. Only the attempt whose output is kept adds to the job's total,
// so each record counts once however often its task runs.
func (e *Emitter[K, V]) Counter(group, name string) *Counter {
	key := counters.Key{Group: group, Name: name}
	counter := e.task.counters[key]
	if counter == nil {
		counter = e.task.newCounter(key)
	}
	return counter
}

// Counter is one task's part of a count.
type Counter struct{ n int64 }

// Add adds n, which may be negative.
func (c *Counter) Add(n int64) { c.n += n }
