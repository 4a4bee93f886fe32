package rackfold

import (
	"errors"
	"fmt"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/settings"
)

// step is a job with a shuffle, less its types.
type step struct {
	plan *Plan
	name string
	stepOptions
	inputs      []*site
	newCombiner func() run.Combiner

	result *origin
	sink   *sink // the one that its reducers feed, if any
	// stored is set if other jobs read its result. unstorable is then a mistake, unless it is nil.
	stored     bool
	unstorable error
	// storeOnly runs a reducer for the sake of those jobs alone.
	storeOnly func(*taskRun)
}

func (p *Plan) newStep(name string, options []Option) *step {
	s := &step{plan: p, name: name, stepOptions: p.stepOptions(p.settings, options)}
	if s.partitioner != nil && s.totalOrder {
		s.refuse(errors.New("it has both a total order and a partitioner; use one"))
	}
	if s.refuseOutsideCSV(p); s.byKey {
		p.refuse(errByKey)
	}
	return s
}

func (s *step) refuse(err error) {
	if err != nil {
		s.plan.refuse(fmt.Errorf("step %q: %w", s.name, err))
	}
}

// reads adds an input, whose maps run collect.
func (s *step) reads(r route, collect func(*taskRun)) {
	s.inputs = append(s.inputs, &site{route: r, run: collect})
}

// isSkipped is true with no reducers: as in Hadoop, the job then only maps.
func (s *step) isSkipped() bool { return settings.Reduces.Or(s.settings, 1) == 0 }

// resultOf returns what a step's reducers make from their groups.
func resultOf[K, V any](s *step, reduce feed[K, V]) Data[K, V] {
	if s.isSkipped() {
		s.refuse(fmt.Errorf("it changes the records' types, so it cannot be skipped: %s must be above 0", settings.Reduces.Name))
	}
	s.plan.noteEmitting(emitting{step: s})
	c, err := newChannel[K, V](s.plan)
	if err != nil {
		s.unstorable = atUsersLine(fmt.Errorf("step %q: its result goes on to another job: %w", s.name, err))
	}
	s.result = &origin{input: plan.Input{Channel: c.number}, layout: format.Layout{Kind: format.Stored}, name: s.name, step: s}
	for _, input := range s.inputs {
		s.result.level = max(s.result.level, input.origin.level)
	}
	s.storeOnly = func(t *taskRun) { t.countOutput(c.storeAll(t, reduce)) }
	return Data[K, V]{plan: s.plan, route: route{origin: s.result}, feed: func(t *taskRun, emit func(K, V)) {
		switch {
		case t.Groups == nil:
			c.read(t, emit)
		case s.stored:
			store := c.writer(t)
			reduce(t, func(key K, val V) { store(key, val); emit(key, val) })
		default:
			reduce(t, emit)
		}
	}}
}

// resultOrInput is resultOf for a step that can be skipped if it leaves the types as they are.
func resultOrInput[K, V, K2, V2 any](s *step, in Data[K, V], reduce feed[K2, V2]) Data[K2, V2] {
	if same, ok := any(in).(Data[K2, V2]); ok && s.isSkipped() {
		same.skipped = s
		return same
	}
	return resultOf(s, reduce)
}
