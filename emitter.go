package rackfold

import (
	"context"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/pulse"
)

// Emitter takes the output of a mapper or a reducer, and gives access to its task. It must be used by
// one goroutine at a time.
type Emitter[K, V any] struct {
	emit  func(K, V)
	task  *taskRun
	stage *stage
	// repeats is set if these same calls are made in another task too, whose side effects are the ones kept.
	repeats bool
}

// newEmitter takes a nil stage for a reducer, which runs at one site only.
func newEmitter[K, V any](t *taskRun, s *stage, emit func(K, V)) *Emitter[K, V] {
	return &Emitter[K, V]{emit, t, s, t.Sampling() || s != nil && s.owner != t.site}
}

// Emit passes a record on. When it returns, the caller may change key and val. If it fails, as on a full
// disk, the task fails once the current call to the mapper or the reducer has returned.
func (e *Emitter[K, V]) Emit(key K, val V) {
	pulse.Beat()
	e.emit(key, val)
}

// Progress tells that the task is alive. A task fails after mapreduce.task.timeout, 10 minutes, in which it
// does not read a record, emit, count or call this.
func (e *Emitter[K, V]) Progress() { pulse.Beat() }

// BadRecord reports that the record being mapped is unfit, and why. That fails the job with its file,
// offset and text, unless rackfold.bad.records.max allows it. Then it is counted and kept in a file in
// the output, and the result is nil. A mapper ends with
//
//	return out.BadRecord(err)
func (e *Emitter[K, V]) BadRecord(why error) error {
	e.task.skip(e.stage, why)
	return e.task.err
}

// Context is done once the task has failed or ended.
func (e *Emitter[K, V]) Context() context.Context { return e.task.ctx }

// Setting returns the job's value of a key, or its default.
func (e *Emitter[K, V]) Setting(key string) string { return e.task.Settings.Text(key) }

// File returns the path of the file that the mapper is reading, or last read. It is empty in and after a step.
func (e *Emitter[K, V]) File() string {
	if e.task.site.input.Channel > 0 {
		return ""
	}
	return e.task.Split.Path
}

// Counter returns a counter of the job. Each record counts once, however often its task runs, and
// however many jobs run its mapper.
func (e *Emitter[K, V]) Counter(group, name string) *Counter {
	if e.repeats {
		return &e.task.uncounted
	}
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
func (c *Counter) Add(n int64) {
	c.n += n
	pulse.Beat()
}
