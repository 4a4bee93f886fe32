package rackfold

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/settings"
)

// shuffle is the part of a step that brings equal keys together.
type shuffle[K, V any] struct {
	in          Data[K, V]
	job         plan.Job
	keys        codec.Codec[K]
	values      codec.Codec[V]
	partitioner Partitioner[K, V] // nil for the job's default
}

func newShuffle[K, V any](name string, in Data[K, V], options []Option) *shuffle[K, V] {
	p := in.plan
	step := p.stepOptions(in.job.Settings, options)
	s := &shuffle[K, V]{in: in, job: in.job}
	s.job.Name, s.job.Settings, s.job.Body.TotalOrder = name, step.settings, step.totalOrder
	s.job.Body.Map = asBody(s.collectAll)

	var err error
	if s.keys, err = codec.ForKey[K](); err != nil {
		p.refuse(fmt.Errorf("step %q: its key: %w", name, err))
	}
	if s.values, err = codec.ForValue[V](); err != nil {
		p.refuse(fmt.Errorf("step %q: its value: %w", name, err))
	}
	if step.partitioner != nil {
		var fits bool
		if s.partitioner, fits = step.partitioner.(Partitioner[K, V]); !fits {
			p.refuse(fmt.Errorf("step %q needs a %s, not a %T", name, reflect.TypeOf(s.partitioner), step.partitioner))
		} else if step.totalOrder {
			p.refuse(fmt.Errorf("step %q has both a total order and a partitioner; use one", name))
		}
	}
	if in.shuffled {
		p.refuse(errors.New("a step cannot follow another in one plan: write the first one's output, and read it in a second run"))
	}
	return s
}

// reduced returns the step's result, which feed makes from the groups. With no reducers the job is
// map-only, as in Hadoop, and the result is the step's input.
func reduced[K, V, K2, V2 any](s *shuffle[K, V], feed feed[K2, V2]) Data[K2, V2] {
	out := Data[K2, V2]{plan: s.in.plan, job: s.job, shuffled: true, feed: feed}
	if settings.Reduces.Or(s.job.Settings, 1) > 0 {
		return out
	}
	in, sameTypes := any(s.in).(Data[K2, V2])
	if !sameTypes {
		out.plan.refuse(fmt.Errorf("step %q changes the records' types, so it cannot be skipped: %s must be above 0", s.job.Name, settings.Reduces.Name))
		return out
	}
	in.job.Name, in.job.Settings = s.job.Name, s.job.Settings
	return in
}

// collector encodes a map's output into its ring.
type collector[K, V any] struct {
	task           *taskRun
	keys           *codec.Encoder[K]
	values         *codec.Encoder[V]
	partitioner    Partitioner[K, V]
	records, bytes int64
}

func (s *shuffle[K, V]) newCollector(t *taskRun) *collector[K, V] {
	return &collector[K, V]{task: t, keys: s.keys.NewEncoder(), values: s.values.NewEncoder(), partitioner: s.partitioner}
}

func (s *shuffle[K, V]) collectAll(t *taskRun) {
	c := s.newCollector(t)
	s.in.feed(t, func(key K, val V) {
		keyBytes, valueBytes := c.keys.Encode(key), c.values.Encode(val)
		c.records++
		c.bytes += int64(len(keyBytes) + len(valueBytes))
		if c.partitioner == nil {
			t.collect(t.Partition(keyBytes), keyBytes, valueBytes)
		} else if partition := c.partitioner(key, val, t.Reduces); partition >= 0 && partition < t.Reduces {
			t.collect(partition, keyBytes, valueBytes)
		} else {
			t.fail(fmt.Errorf("the partitioner gave %d for key %s, but the reducers are 0 to %d", partition, describeKey(key), t.Reduces-1))
		}
	})
	c.count()
}

func (c *collector[K, V]) count() {
	c.task.Count(counters.MapOutputRecords, c.records)
	c.task.Count(counters.MapOutputBytes, c.bytes)
}

func (t *taskRun) collect(partition int, key, value []byte) {
	if err := t.Collect(partition, key, value); err != nil {
		t.fail(err)
	}
}

// eachKey calls reduce for each key of a reducer, which reads the values from t.Groups.
func (s *shuffle[K, V]) eachKey(t *taskRun, reduce func(key K)) {
	groups, decoder, borrows := t.Groups, s.keys.NewDecoder(), s.keys.Borrows()
	var key K
	var held []byte
	t.key = func() string { return describeKey(key) }
	for t.err == nil {
		first := groups.NextKey()
		if first == nil {
			t.key = nil
			return
		}
		if borrows { // the record's own bytes go when its values are read
			held = append(held[:0], first.Key...)
			key = decoder.Decode(held)
		} else {
			key = decoder.Decode(first.Key)
		}
		reduce(key)
	}
}
