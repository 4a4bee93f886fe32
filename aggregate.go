package rackfold

import (
	"unsafe"

	"github.com/rackfold/rackfold/internal/record/codec"
)

// maxSmallAccumulator is the size up to which one accumulator for each record costs next to nothing.
const maxSmallAccumulator = 64

// Aggregate is [Data.Fold] with an accumulator of its own type, such as a sum and a count for a mean.
// Each starts as the zero A, add puts one value in it, and merge joins two, of which a came first. Both
// may change and return their first argument.
func Aggregate[K, V, A any](name string, in Data[K, V], add func(acc A, val V) A, merge Combiner[A], options ...Option) Data[K, A] {
	s := in.plan.newStep(name, options)
	var zero A
	if (codec.Codec[A]{}).PointerFree() && unsafe.Sizeof(zero) <= maxSmallAccumulator {
		return foldStep(s, mapValues(in, func(val V) A { return add(zero, val) }), merge)
	}
	accumulated := func(p partial[V, A]) A {
		if p.Accumulator == nil {
			return add(zero, p.Value)
		}
		return *p.Accumulator
	}
	partials := mapValues(in, func(val V) partial[V, A] { return partial[V, A]{Value: val} })
	return mapValues(foldStep(s, partials, func(a, b partial[V, A]) partial[V, A] {
		if a.Accumulator == nil {
			a = partial[V, A]{Accumulator: new(accumulated(a))}
		}
		if b.Accumulator == nil {
			*a.Accumulator = add(*a.Accumulator, b.Value)
		} else {
			*a.Accumulator = merge(*a.Accumulator, *b.Accumulator)
		}
		return a
	}), accumulated)
}

// partial is one value until it meets another, so that a large accumulator is not made for each record.
type partial[V, A any] struct {
	Accumulator *A
	Value       V
}

func mapValues[K, V, V2 any](in Data[K, V], convert func(V) V2) Data[K, V2] {
	return Data[K, V2]{in.plan, in.route, func(t *taskRun, emit func(K, V2)) {
		in.feed(t, func(key K, val V) { emit(key, convert(val)) })
	}, in.skipped}
}

// Distinct is a job that drops each record whose key and value both repeat another's. Both must be of
// types that can be keys. For distinct lines, first drop their offsets with [Data.Values].
func Distinct[K, V any](name string, in Data[K, V], options ...Option) Data[K, V] {
	s := in.plan.newStep(name, options)
	if partition := partitionerOf[K, V](s); partition != nil {
		s.partitioner = func(r record[K, V], reduces int) int { return partition(r.Key, r.Value, reduces) }
	} else {
		s.partitioner = nil // an unfit one has been refused
	}
	keyed := Map(in, func(key K, val V, out *Emitter[record[K, V], struct{}]) error {
		out.Emit(record[K, V]{key, val}, struct{}{})
		return nil
	})
	return Map(foldStep(s, keyed, func(a, _ struct{}) struct{} { return a }), func(r record[K, V], _ struct{}, out *Emitter[K, V]) error {
		out.Emit(r.Key, r.Value)
		return nil
	})
}
