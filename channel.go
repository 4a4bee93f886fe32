package rackfold

import (
	"cmp"

	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/record/format"
)

// channel carries encoded records from one job's tasks to another's, or to the client.
type channel[K, V any] struct {
	number int
	keys   codec.Codec[K]
	values codec.Codec[V]
}

func newChannel[K, V any](p *Plan) (channel[K, V], error) {
	keys, keyErr := codec.ForValue[K]() // nothing here is sorted, so keys too are kept exactly
	values, valueErr := codec.ForValue[V]()
	return channel[K, V]{p.newChannel(), keys, values}, cmp.Or(keyErr, valueErr)
}

func (c channel[K, V]) writer(t *taskRun) func(K, V) {
	store, err := t.Store(c.number)
	if err != nil {
		t.fail(err)
		return func(K, V) {}
	}
	keys, values := c.keys.NewEncoder(), c.values.NewEncoder()
	return func(key K, val V) { t.fail(store(keys.Encode(key), values.Encode(val))) }
}

func (c channel[K, V]) storeAll(t *taskRun, records feed[K, V]) (stored int64) {
	store := c.writer(t)
	records(t, func(key K, val V) {
		stored++
		store(key, val)
	})
	return stored
}

func (c channel[K, V]) read(t *taskRun, emit func(K, V)) {
	splitReader[K, V](func(t *taskRun, emit func(K, V)) func(*format.Input) {
		keys, values := c.keys.NewDecoder(), c.values.NewDecoder()
		var key K
		describe := func() string { return describeKey(key) }
		return func(in *format.Input) {
			for t.key = describe; t.next(in); {
				keyBytes, valueBytes := format.CutStored(t.record)
				key = keys.Decode(keyBytes)
				emit(key, values.Decode(valueBytes))
			}
		}
	}).feed(t, emit)
}
