package rackfold

import (
	"iter"

	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/record/run"
)

// Reducer turns one key's values into any number of records. An error fails the attempt.
type Reducer[K, V, K2, V2 any] func(key K, vals *Values[V], out *Emitter[K2, V2]) error

// Values is one key's values, in input order. They are read as they are asked for, so there may be more
// than fit in memory, and each can be read once.
type Values[V any] struct {
	groups  *run.Groups
	decoder *codec.Decoder[V]
	// rangedOver is set once a loop has reached this key's last value.
	rangedOver bool
}

// Next returns the next value, if there is one.
func (v *Values[V]) Next() (val V, ok bool) {
	data, ok := v.groups.NextValue()
	if ok {
		val = v.decoder.Decode(data)
	}
	return val, ok
}

// All yields the values that have not been read. A loop after one that read them all panics.
func (v *Values[V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		if v.rangedOver {
			panic("a key's values can be read only once: do the work in one loop, or keep them with slices.Collect(vals.All())")
		}
		val, ok := v.Next()
		for ok && yield(val) {
			val, ok = v.Next()
		}
		v.rangedOver = !ok
	}
}

func (s *shuffle[K, V]) newValues(groups *run.Groups) *Values[V] {
	return &Values[V]{groups: groups, decoder: s.values.NewDecoder()}
}

// shuffleAll starts a step that shuffles in's records as they are.
func shuffleAll[K, V any](name string, in Data[K, V], options []Option) *shuffle[K, V] {
	s := newShuffle[K, V](in.plan.newStep(name, options))
	s.reads(in.route, s.collecting(in))
	return s
}

// Reduce is a job that calls reducer once for each key, in key order within each part.
func Reduce[K, V, K2, V2 any](name string, in Data[K, V], reducer Reducer[K, V, K2, V2], options ...Option) Data[K2, V2] {
	s := shuffleAll(name, in, options)
	return resultOrInput(s.step, in, reducing(s, false, reducer))
}

func reducing[K, V, K2, V2 any](s *shuffle[K, V], grouped bool, reducer Reducer[K, V, K2, V2]) feed[K2, V2] {
	return func(t *taskRun, emit func(K2, V2)) {
		vals, out := s.newValues(t.Groups), newEmitter(t, nil, emit)
		s.eachKey(t, grouped, func(key K) {
			vals.rangedOver = false
			if err := reducer(key, vals, out); err != nil {
				t.fail(returnedBy(reducer, err))
			}
		})
	}
}

// ReduceTask is [Reduce] for a reducer with set-up, clean-up or state. It calls reducer once in each
// task, with that task's keys in order, which it may range over once.
func ReduceTask[K, V, K2, V2 any](name string, in Data[K, V], reducer func(groups iter.Seq2[K, *Values[V]], out *Emitter[K2, V2]) error, options ...Option) Data[K2, V2] {
	s := shuffleAll(name, in, options)
	groups := feed[K, *Values[V]](func(t *taskRun, emit func(K, *Values[V])) {
		vals := s.newValues(t.Groups)
		s.eachKey(t, false, func(key K) {
			vals.rangedOver = false
			emit(key, vals)
		})
	})
	return resultOrInput(s.step, in, func(t *taskRun, emit func(K2, V2)) {
		groups.lend(t, func(groups iter.Seq2[K, *Values[V]]) error {
			return returnedBy(reducer, reducer(groups, newEmitter(t, nil, emit)))
		})
	})
}

// ReduceSorted is [Reduce] with a secondary sort: each key's values arrive in the order of by(value),
// and those that tie in input order. S is any type that can be a key. To sort downward, make it a struct
// with a field tagged `rackfold:"desc"`.
func ReduceSorted[K, V, S, K2, V2 any](name string, in Data[K, V], by func(val V) S, reducer Reducer[K, V, K2, V2], options ...Option) Data[K2, V2] {
	st := in.plan.newStep(name, options)
	s := &shuffle[K, V]{st, derive(st, "key", codec.ForGroup[K]), derive(st, "value", codec.ForValue[V]), partitionerOf[K, V](st)}
	order := derive(st, "sort order", codec.ForKey[S])
	s.reads(in.route, func(t *taskRun) {
		c, orderEncoder := s.newCollector(t), order.NewEncoder()
		var sortKey []byte
		in.feed(t, func(key K, val V) {
			group := c.keys.Encode(key)
			sortKey = append(append(sortKey[:0], group...), orderEncoder.Encode(by(val))...)
			c.put(c.partitionOf(key, val, group), sortKey, c.values.Encode(val))
		})
		c.count()
	})
	return resultOrInput(st, in, reducing(s, true, reducer))
}

// Sort is a job that puts the records in key order, across all parts. Those with equal keys stay in
// input order.
func (d Data[K, V]) Sort(name string, options ...Option) Data[K, V] {
	s := shuffleAll(name, d, append([]Option{TotalOrder()}, options...))
	return resultOrInput(s.step, d, func(t *taskRun, emit func(K, V)) {
		vals := s.newValues(t.Groups)
		s.eachKey(t, false, func(key K) {
			for val, ok := vals.Next(); ok && t.err == nil; val, ok = vals.Next() {
				emit(key, val)
			}
		})
	})
}
