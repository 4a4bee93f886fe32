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
}

// Next returns the next value, if there is one.
func (v *Values[V]) Next() (val V, ok bool) {
	data, ok := v.groups.NextValue()
	if ok {
		val = v.decoder.Decode(data)
	}
	return val, ok
}

// All yields the values that have not been read.
func (v *Values[V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		for val, ok := v.Next(); ok && yield(val); val, ok = v.Next() {
		}
	}
}

func (s *shuffle[K, V]) newValues(groups *run.Groups) *Values[V] {
	return &Values[V]{groups, s.values.NewDecoder()}
}

// Reduce is a job that calls reducer once for each key, in key order within each part.
func Reduce[K, V, K2, V2 any](name string, in Data[K, V], reducer Reducer[K, V, K2, V2], options ...Option) Data[K2, V2] {
	s := newShuffle(name, in, options)
	return reduced(s, func(t *taskRun, emit func(K2, V2)) {
		vals, out := s.newValues(t.Groups), &Emitter[K2, V2]{emit, t}
		s.eachKey(t, func(key K) {
			if err := reducer(key, vals, out); err != nil {
				t.fail(err)
			}
		})
	})
}

// Sort is a job that puts the records in key order, across all parts. Those with equal keys stay in
// input order.
func (d Data[K, V]) Sort(name string, options ...Option) Data[K, V] {
	s := newShuffle(name, d, append([]Option{TotalOrder()}, options...))
	return reduced(s, func(t *taskRun, emit func(K, V)) {
		vals := s.newValues(t.Groups)
		s.eachKey(t, func(key K) {
			for val, ok := vals.Next(); ok && t.err == nil; val, ok = vals.Next() {
				emit(key, val)
			}
		})
	})
}
