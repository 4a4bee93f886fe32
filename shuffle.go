package rackfold

import (
	"fmt"
	"reflect"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/task"
)

// shuffle is the part of a step that brings equal keys together.
type shuffle[K, V any] struct {
	*step
	keys      codec.Codec[K]
	values    codec.Codec[V]
	partition Partitioner[K, V] // nil for the job's default
}

func newShuffle[K, V any](s *step) *shuffle[K, V] {
	return &shuffle[K, V]{s, derive(s, "key", codec.ForKey[K]), derive(s, "value", codec.ForValue[V]), partitionerOf[K, V](s)}
}

func derive[T any](s *step, what string, codecFor func() (codec.Codec[T], error)) codec.Codec[T] {
	c, err := codecFor()
	if err != nil {
		s.refuse(fmt.Errorf("its %s: %w", what, err))
	}
	return c
}

func partitionerOf[K, V any](s *step) Partitioner[K, V] {
	switch partitioner := s.partitioner.(type) {
	case nil:
	case Partitioner[K, V]:
		return partitioner
	case func(K, int) int:
		return func(key K, _ V, reduces int) int { return partitioner(key, reduces) }
	default:
		s.refuse(fmt.Errorf("a %T does not fit the records that it shuffles; give PartitionByKey a func(%s, int) int", partitioner, reflect.TypeFor[K]()))
	}
	return nil
}

// collector encodes a map's output into its ring.
type collector[K, V any] struct {
	task           *taskRun
	keys           *codec.Encoder[K]
	values         *codec.Encoder[V]
	partition      Partitioner[K, V]
	records, bytes int64
}

func (s *shuffle[K, V]) newCollector(t *taskRun) *collector[K, V] {
	return &collector[K, V]{task: t, keys: s.keys.NewEncoder(), values: s.values.NewEncoder(), partition: s.partition}
}

// collecting returns the body of maps that shuffle in's records as they are.
func (s *shuffle[K, V]) collecting(in Data[K, V]) func(*taskRun) {
	return func(t *taskRun) {
		c := s.newCollector(t)
		in.feed(t, func(key K, val V) {
			keyBytes := c.keys.Encode(key)
			c.put(c.partitionOf(key, val, keyBytes), keyBytes, c.values.Encode(val))
		})
		c.count()
	}
}

func (c *collector[K, V]) partitionOf(key K, val V, keyBytes []byte) int {
	t := c.task
	if c.partition == nil {
		return t.Partition(keyBytes)
	}
	partition := c.partition(key, val, t.Reduces)
	if partition < 0 || partition >= t.Reduces {
		t.fail(fmt.Errorf("the partitioner gave %d for key %s, but the reducers are 0 to %d", partition, describeKey(key), t.Reduces-1))
		return 0
	}
	return partition
}

func (c *collector[K, V]) put(partition int, key, value []byte) {
	c.records++
	c.bytes += int64(len(key) + len(value))
	if err := c.task.Collect(partition, key, value); err != nil {
		c.task.fail(err)
	}
}

func (c *collector[K, V]) count() {
	c.task.Count(counters.MapOutputRecords, c.records)
	c.task.Count(counters.MapOutputBytes, c.bytes)
}

// eachKey calls reduce for each key of a reducer, which reads the values from t.Groups. If grouped is
// set, s.keys is only the start of the keys that were sorted.
func (s *shuffle[K, V]) eachKey(t *taskRun, grouped bool, reduce func(key K)) {
	groups, decoder, borrows := t.Groups, s.keys.NewDecoder(), s.keys.Borrows()
	var key K
	var held []byte
	t.key = func() string { return describeKey(key) }
	for t.err == nil {
		first := groups.NextKey()
		if first == nil {
			break
		}
		switch { // the record's own bytes go when its values are read
		case !borrows:
			key = decoder.Decode(first.Key)
		case t.Spoil:
			held = task.Relend(held, first.Key)
			key = decoder.Decode(held)
		default:
			held = append(held[:0], first.Key...)
			key = decoder.Decode(held)
		}
		if grouped {
			groups.Widen(len(first.Key) - decoder.Unread())
		}
		reduce(key)
	}
	if t.key = nil; t.Spoil {
		task.Relend(held, nil)
	}
}
