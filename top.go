package rackfold

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// downward is a key that sorts the greatest first.
type downward[S any] struct {
	Score S `rackfold:"desc"`
}

// Top is a job that has the n records with the greatest scores, greatest first, in one part. Of those
// that tie, the earlier in input order win. S is any type that can be a key; for the least, negate it,
// or make it a struct with a field tagged `rackfold:"desc"`.
func Top[K, V, S any](name string, in Data[K, V], n int, score func(key K, val V) S, options ...Option) Data[K, V] {
	st := in.plan.newStep(name, append(slices.Clip(options), Reducers(1)))
	if n < 0 {
		st.refuse(fmt.Errorf("the number of records is %d, but cannot be negative", n))
	}
	if st.partitioner != nil {
		st.refuse(errors.New("it has one reducer, so a partitioner has no use"))
		st.partitioner = nil
	}
	s := newShuffle[downward[S], record[K, V]](st)
	s.reads(in.route, func(t *taskRun) {
		c := s.newCollector(t)
		best := shortlist{n: n, maxBytes: t.BufferBytes(), pass: func(key, value []byte) { c.put(0, key, value) }}
		in.feed(t, func(key K, val V) {
			if rank := c.keys.Encode(downward[S]{score(key, val)}); best.wants(rank) {
				best.add(rank, c.values.Encode(record[K, V]{key, val}))
			}
		})
		best.prune()
		best.flush()
		c.count()
	})
	return resultOf(st, func(t *taskRun, emit func(K, V)) {
		vals, wanted := s.newValues(t.Groups), n
		s.eachKey(t, false, func(downward[S]) {
			for r, ok := vals.Next(); ok && wanted > 0; r, ok = vals.Next() {
				wanted--
				emit(r.Key, r.Value)
			}
		})
	})
}

// shortlist passes on the n least keys that it is given, and as few others as its memory allows.
type shortlist struct {
	n, maxBytes int
	pass        func(key, value []byte)

	entries []shortlisted
	bytes   int
	bar     []byte // n keys that are no greater have come; nil until then
}

type shortlisted struct {
	data   []byte
	keyEnd int
}

func (e shortlisted) key() []byte { return e.data[:e.keyEnd] }

// size counts the entry itself too.
func (e shortlisted) size() int { return cap(e.data) + 64 }

func (l *shortlist) wants(key []byte) bool {
	return l.n > 0 && (l.bar == nil || bytes.Compare(key, l.bar) < 0)
}

func (l *shortlist) add(key, value []byte) {
	entry := shortlisted{append(append(make([]byte, 0, len(key)+len(value)), key...), value...), len(key)}
	l.entries, l.bytes = append(l.entries, entry), l.bytes+entry.size()
	if len(l.entries)/2 < max(l.n, 16) && l.bytes < l.maxBytes {
		return
	}
	if l.prune(); l.bytes > l.maxBytes/2 {
		l.flush()
	}
}

func (l *shortlist) prune() {
	if len(l.entries) <= l.n {
		return
	}
	slices.SortStableFunc(l.entries, func(a, b shortlisted) int { return bytes.Compare(a.key(), b.key()) })
	for _, dropped := range l.entries[l.n:] {
		l.bytes -= dropped.size()
	}
	l.entries = slices.Delete(l.entries, l.n, len(l.entries))
	l.bar = l.entries[l.n-1].key()
}

func (l *shortlist) flush() {
	for _, entry := range l.entries {
		l.pass(entry.key(), entry.data[entry.keyEnd:])
	}
	l.entries, l.bytes = nil, 0
}
