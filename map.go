package rackfold

import (
	"iter"
	"slices"
)

// Mapper turns one record into any number of others. An error fails the attempt.
type Mapper[K, V, K2, V2 any] func(key K, val V, out *Emitter[K2, V2]) error

// Map calls mapper for each record. It starts no job, but runs inside each job that uses its result.
func Map[K, V, K2, V2 any](in Data[K, V], mapper Mapper[K, V, K2, V2]) Data[K2, V2] {
	return then(in, func(t *taskRun, out *Emitter[K2, V2]) {
		in.feed(t, func(key K, val V) {
			if err := mapper(key, val, out); err != nil {
				t.fail(returnedBy(mapper, err))
			}
		})
	})
}

// MapTask is [Map] for a mapper with set-up, clean-up or state. It calls mapper once in each task, with
// that task's records in order, which it may range over once.
func MapTask[K, V, K2, V2 any](in Data[K, V], mapper func(records iter.Seq2[K, V], out *Emitter[K2, V2]) error) Data[K2, V2] {
	return then(in, func(t *taskRun, out *Emitter[K2, V2]) {
		in.feed.lend(t, func(records iter.Seq2[K, V]) error { return returnedBy(mapper, mapper(records, out)) })
	})
}

// Filter has the records for which keep is true.
func (d Data[K, V]) Filter(keep func(key K, val V) bool) Data[K, V] {
	return Map(d, func(key K, val V, out *Emitter[K, V]) error {
		if keep(key, val) {
			out.Emit(key, val)
		}
		return nil
	})
}

// KeyBy gives each value a new key, as a join or a fold needs.
func KeyBy[K, V, K2 any](in Data[K, V], key func(val V) K2) Data[K2, V] {
	return Map(in, func(_ K, val V, out *Emitter[K2, V]) error {
		out.Emit(key(val), val)
		return nil
	})
}

// Values drops the keys, such as an input's offsets, so that only the values are written or compared.
func (d Data[K, V]) Values() Data[struct{}, V] {
	return Data[struct{}, V]{d.plan, d.route, func(t *taskRun, emit func(struct{}, V)) {
		d.feed(t, func(_ K, val V) { emit(struct{}{}, val) })
	}, d.skipped}
}

// then returns the Data that run emits in the same tasks as in.
func then[K, V, K2, V2 any](in Data[K, V], run func(*taskRun, *Emitter[K2, V2])) Data[K2, V2] {
	s := in.plan.newStage()
	return Data[K2, V2]{
		plan: in.plan, route: route{in.origin, append(slices.Clip(in.stages), s)}, skipped: in.skipped,
		feed: func(t *taskRun, emit func(K2, V2)) { run(t, newEmitter(t, s, emit)) },
	}
}

// lend gives use the records as a loop. If it leaves the loop early or never enters it, the rest are still
// made, since counters and other outputs hang on them; its error then cites the record at which it left.
func (f feed[K, V]) lend(t *taskRun, use func(iter.Seq2[K, V]) error) {
	started, wanted, leftAt := false, true, ""
	err := use(func(yield func(K, V) bool) {
		if started {
			panic("the records of a task can be ranged over only once")
		}
		started = true
		f(t, func(key K, val V) {
			if wanted && !yield(key, val) {
				wanted, leftAt = false, t.prefix()
			}
		})
	})
	if t.failAt(leftAt, err); !started && t.err == nil {
		f(t, func(K, V) {})
	}
}
