package rackfold

import (
	"fmt"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/task"
)

// Named is a second place to emit to, with types of its own, so that one pass over the input can make
// several results. It is also the Data of what was emitted, which must be written or used.
type Named[K, V any] struct {
	Data[K, V]
	channel channel[K, V]
}

// NamedOutput declares a named output. Any mapper or reducer may emit to it, unless its input comes from
// this one or from one declared later. Only the records of attempts that succeed are in it.
func NamedOutput[K, V any](p *Plan, name string) *Named[K, V] {
	c, err := newChannel[K, V](p)
	if err != nil {
		p.refuse(fmt.Errorf("named output %q: %w", name, err))
	}
	o := &origin{
		input: plan.Input{Channel: c.number}, layout: format.Layout{Kind: format.Stored}, name: name, level: len(p.named) + 1,
		unread: atUsersLine(fmt.Errorf("named output %q is never written, so its records would be lost: end it with a call such as WriteText", name)),
		unfed:  atUsersLine(fmt.Errorf("named output %q would stay empty, since a mapper or a reducer runs only if its own result is used: write that too, or end it with Discard", name)),
	}
	p.named = append(p.named, o)
	return &Named[K, V]{Data[K, V]{plan: p, route: route{origin: o}, feed: c.read}, c}
}

// Task is any *[Emitter].
type Task interface {
	running() (t *taskRun, repeats bool)
}

func (e *Emitter[K, V]) running() (*taskRun, bool) { return e.task, e.repeats }

// Emit adds a record. from is the calling mapper's or reducer's own emitter.
func (n *Named[K, V]) Emit(from Task, key K, val V) {
	t, repeats := from.running()
	if repeats {
		return
	}
	if t.named == nil {
		t.named = make([]any, len(n.plan.named)+1)
	}
	if t.named[n.level] == nil {
		if t.site.level >= n.level {
			t.fail(task.FatalError{Err: fmt.Errorf("it is too late to emit to %q, since this job reads that named output, or one declared after it", n.name)})
			return
		}
		t.named[n.level] = n.channel.writer(t)
	}
	t.named[n.level].(func(K, V))(key, val)
}
