package rackfold

import (
	"context"
	"strings"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/pulse"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/task"
)

// taskRun is the state that one attempt's steps share.
type taskRun struct {
	*task.Attempt
	position
	site   *site
	ctx    context.Context
	cancel context.CancelCauseFunc
	err    error // the first failure

	inputRecords int64
	counters     map[counters.Key]*Counter
	uncounted    Counter
	named        []any // by level, from 1: a func(K, V) for each named output in use
}

// asBody turns a site into a task's body.
func asBody(s *site) func(*task.Attempt) error {
	return func(attempt *task.Attempt) (err error) {
		t := &taskRun{Attempt: attempt, position: nowhere, site: s, counters: map[counters.Key]*Counter{}}
		t.ctx, t.cancel = context.WithCancelCause(attempt.Context)
		attempt.NameKey = t.nameKey
		defer func() {
			if value := recover(); value != nil {
				t.fail(panicError(value))
			}
			t.cancel(nil)
			err = t.err
		}()
		s.run(t)
		if t.Groups == nil {
			t.Count(counters.MapInputRecords, t.inputRecords)
		}
		for key, counter := range t.counters {
			t.Count(key, counter.n)
		}
		return nil
	}
}

// nameKey is called only within a key's values.
func (t *taskRun) nameKey(*run.Record) string {
	if t.key == nil {
		return ""
	}
	return t.key()
}

func (t *taskRun) countInput() {
	t.inputRecords++
	pulse.Beat()
}

func (t *taskRun) countOutput(records int64) {
	if t.Groups != nil {
		t.Count(counters.ReduceOutputRecords, records)
	} else {
		t.Count(counters.MapOutputRecords, records)
	}
}

func (t *taskRun) newCounter(key counters.Key) *Counter {
	counter := new(Counter)
	if len(t.counters) == task.MaxCounters {
		t.fail(task.ErrTooManyCounters)
		return counter
	}
	// The names may be cut from the input, whose blocks they would pin.
	t.counters[counters.Key{Group: strings.Clone(key.Group), Name: strings.Clone(key.Name)}] = counter
	return counter
}
