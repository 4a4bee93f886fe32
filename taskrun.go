package rackfold

import (
	"context"
	"fmt"
	"strings"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/task"
)

const (
	noOffset = -1
	// maxCounters stops a program that makes a counter of every key.
	maxCounters = 100_000
)

// taskRun is the state that one attempt's steps share.
type taskRun struct {
	*task.Attempt
	ctx      context.Context
	cancel   context.CancelCauseFunc
	err      error // the first failure
	counters map[counters.Key]*Counter

	// Where the task is, for its error: the offset of a map's record, or a reducer's key.
	offset int64
	key    func() string
}

// asBody turns a chain of steps into a task's body.
func asBody(steps func(*taskRun)) func(*task.Attempt) error {
	return func(attempt *task.Attempt) (err error) {
		t := &taskRun{Attempt: attempt, offset: noOffset, counters: map[counters.Key]*Counter{}}
		t.ctx, t.cancel = context.WithCancelCause(attempt.Context)
		defer func() {
			if value := recover(); value != nil {
				t.fail(panicError(value))
			}
			t.cancel(nil)
			err = t.err
		}()
		steps(t)
		for key, counter := range t.counters {
			t.Count(key, counter.n)
		}
		return nil
	}
}

// fail keeps the first error, with where the task was.
func (t *taskRun) fail(err error) {
	if t.err != nil {
		return
	}
	switch {
	case t.key != nil:
		err = fmt.Errorf("key %s: %w", t.key(), err)
	case t.offset != noOffset && t.Split.Path == "":
		err = fmt.Errorf("row %d: %w", t.offset, err)
	case t.offset != noOffset:
		err = fmt.Errorf("%s, offset %d: %w", t.Split.Path, t.offset, err)
	}
	t.err = err
	t.cancel(err)
}

func (t *taskRun) newCounter(key counters.Key) *Counter {
	counter := new(Counter)
	if len(t.counters) == maxCounters {
		t.fail(task.FatalError{Err: fmt.Errorf("the task has over %d counters; to count by key, emit the key and fold", maxCounters)})
		return counter
	}
	// The names may be cut from the input, whose blocks they would pin.
	t.counters[counters.Key{Group: strings.Clone(key.Group), Name: strings.Clone(key.Name)}] = counter
	return counter
}

// panicError describes a panic with the user's frames, or with all if it is our own. It must be called
// from the deferred function that recovered it.
func panicError(value any) error {
	var users, all strings.Builder
	for frame := range callers() {
		lines := fmt.Sprintf("\n%s\n\t%s:%d", frame.Function, frame.File, frame.Line)
		if all.WriteString(lines); isUsers(frame) {
			users.WriteString(lines)
		}
	}
	if users.Len() == 0 {
		return fmt.Errorf("panic: %v%s", value, &all)
	}
	return fmt.Errorf("panic: %v%s", value, &users)
}

// describeKey keeps an error short, and free of control characters.
func describeKey(key any) string {
	switch key.(type) {
	case string, []byte, View:
		return fmt.Sprintf("%.200q", key)
	default:
		quoted := fmt.Sprintf("%.200q", fmt.Sprintf("%+v", key))
		return quoted[1 : len(quoted)-1]
	}
}
