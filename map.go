package rackfold

import "iter"

// Mapper turns one record into any number of others. An error fails the attempt.
type Mapper[K, V, K2, V2 any] func(key K, val V, out *Emitter[K2, V2]) error

// Map calls mapper for each record. It runs inside the tasks that make in, and starts no job of its own.
func Map[K, V, K2, V2 any](in Data[K, V], mapper Mapper[K, V, K2, V2]) Data[K2, V2] {
	return then(in, func(t *taskRun, emit func(K2, V2)) {
		out := &Emitter[K2, V2]{emit, t}
		in.feed(t, func(key K, val V) {
			if err := mapper(key, val, out); err != nil {
				t.fail(err)
			}
		})
	})
}

// MapTask is [Map] for a mapper with set-up, clean-up or state. It calls mapper once in each task, with
// that task's records in order, which it may range over once.
func MapTask[K, V, K2, V2 any](in Data[K, V], mapper func(records iter.Seq2[K, V], out *Emitter[K2, V2]) error) Data[K2, V2] {
	return then(in, func(t *taskRun, emit func(K2, V2)) {
		started := false
		records := func(yield func(K, V) bool) {
			if started {
				panic("the records of a task can be ranged over only once")
			}
			started = true
			wanted := true
			in.feed(t, func(key K, val V) { wanted = wanted && yield(key, val) })
		}
		if err := mapper(records, &Emitter[K2, V2]{emit, t}); err != nil {
			t.fail(err)
		}
	})
}

// then returns the Data that feed makes in the same tasks as in.
func then[K, V, K2, V2 any](in Data[K, V], feed feed[K2, V2]) Data[K2, V2] {
	return Data[K2, V2]{plan: in.plan, job: in.job, shuffled: in.shuffled, feed: feed}
}
