// Package combine folds a mapper's values by key before they reach the sort.
package combine

import (
	"bytes"
	"errors"
	"math/bits"
	"unsafe"

	"github.com/rackfold/rackfold/internal/offheap"
)

const (
	// batchSize records are looked up together, so that their cache misses overlap.
	batchSize    = 256
	initialSlots = 4 * batchSize
	// A table that took fewer than minHitPercent of its records as hits is then bypassed for
	// bypassFactor times as many records.
	minHitPercent = 20
	bypassFactor  = 16
)

// slot is a key and its value. The table is open-addressed, and at most half full.
type slot[V any] struct {
	key   packedKey
	value V
}

// Table folds the values of equal keys, in the order added. When it is full it passes every key on,
// and starts again; when that happens depends on the records and its size alone.
type Table[V any] struct {
	batch   [batchSize]slot[V]
	batched int
	bypass  int64 // records still to be passed straight on

	slots    []slot[V]
	maxSlots int
	keys     int
	records  int64  // added since the last flush
	longKeys []byte // those of the slots
	staged   []byte // those of the batch
	touched  uint64

	fold  func(a, b V) V
	pass  func(key []byte, value V)
	stats Stats
	err   error
}

// Stats counts what a table did.
type Stats struct {
	In, Out int64 // records that it folded, and that it made of them
	// Repeats is set if it may have passed one key on twice.
	Repeats bool
}

// NewTable makes a table that takes at most maxBytes, and half of that for its slots. V must hold no
// pointers. The caller ends it with Free.
func NewTable[V any](maxBytes int, fold func(a, b V) V, pass func(key []byte, value V)) (*Table[V], error) {
	fitting := max(maxBytes/2/int(unsafe.Sizeof(slot[V]{})), initialSlots)
	t := &Table[V]{fold: fold, pass: pass, maxSlots: 1 << (bits.Len(uint(fitting)) - 1)}
	var slotsErr, keysErr error
	t.slots, slotsErr = offheap.Make[slot[V]](initialSlots)
	// The last quarter is for the old slots while the table doubles.
	t.longKeys, keysErr = offheap.Make[byte](max(maxBytes/4, 2*batchSize*maxLongKey))
	t.longKeys = t.longKeys[:0]
	if err := errors.Join(slotsErr, keysErr); err != nil {
		t.Free()
		return nil, err
	}
	return t, nil
}

// Free returns the table's memory to the system.
func (t *Table[V]) Free() {
	offheap.Free(t.slots)
	offheap.Free(t.longKeys)
	t.slots, t.longKeys = nil, nil
}

// Add copies a record.
func (t *Table[V]) Add(key []byte, value V) {
	var packed packedKey
	if t.bypass == 0 && readableAsShort(key) {
		packed = packShort(key)
	} else if packed = t.packSlowly(key, value); packed == (packedKey{}) {
		return
	}
	t.batch[t.batched%batchSize] = slot[V]{packed, value}
	if t.batched++; t.batched == batchSize {
		t.foldBatch()
		t.makeRoom()
	}
}

// packSlowly returns the zero key if it has passed the record on.
func (t *Table[V]) packSlowly(key []byte, value V) packedKey {
	switch {
	case t.bypass > 0 || len(key) > maxLongKey:
		t.bypass, t.stats.Repeats = max(t.bypass-1, 0), true
		t.pass(key, value)
		return packedKey{}
	case len(key) <= maxShortKey:
		var padded [maxShortKey + 1]byte
		return packShort(padded[:copy(padded[:], key)])
	default:
		packed := packLong(key, len(t.staged))
		t.staged = append(t.staged, key...)
		return packed
	}
}

func (t *Table[V]) foldBatch() {
	batch, slots, fold := t.batch[:t.batched], t.slots, t.fold
	shift, mask := t.shift(), uint64(len(slots)-1)
	var homes [batchSize]uint64
	for i := range batch {
		homes[i] = batch[i].key.hash() >> shift
	}
	// Go has no prefetch, but the CPU overlaps loads that do not depend on each other.
	var touched uint64
	for _, home := range homes[:len(batch)] {
		touched += slots[home].key.tail
	}
	t.touched = touched
	for i := range batch {
		record := &batch[i]
		for at := homes[i]; ; at = (at + 1) & mask {
			s := &slots[at]
			if s.key == record.key && !s.key.isLong() || record.key.isLong() && t.sameLongKey(s.key, record.key) {
				s.value = fold(s.value, record.value)
				break
			}
			if s.key.tail == 0 {
				t.insert(s, record)
				break
			}
		}
	}
	t.records += int64(len(batch))
	t.batched, t.staged = 0, t.staged[:0]
}

func (t *Table[V]) shift() uint { return uint(bits.LeadingZeros64(uint64(len(t.slots)))+1) & 63 }

func (t *Table[V]) sameLongKey(stored, staged packedKey) bool {
	return stored.head == staged.head && stored.isLong() && bytes.Equal(stored.long(t.longKeys), staged.long(t.staged))
}

func (t *Table[V]) insert(s, record *slot[V]) {
	*s = *record
	t.keys++
	if record.key.isLong() {
		s.key = record.key.movedTo(len(t.longKeys))
		t.longKeys = append(t.longKeys, record.key.long(t.staged)...)
	}
}

// makeRoom sees that the next batch fits, even if all its keys are new.
func (t *Table[V]) makeRoom() {
	crowded := 2*(t.keys+batchSize) > len(t.slots)
	if crowded && len(t.slots) < t.maxSlots {
		crowded = !t.grow()
	}
	if !crowded && cap(t.longKeys)-len(t.longKeys) >= batchSize*maxLongKey {
		return
	}
	if hits := t.records - int64(t.keys); hits*100 < t.records*minHitPercent {
		t.bypass = t.records * bypassFactor
	}
	t.stats.Repeats = true
	t.flush()
	clear(t.slots)
}

func (t *Table[V]) grow() bool {
	grown, err := offheap.Make[slot[V]](2 * len(t.slots))
	if err != nil {
		t.err = err
		return false
	}
	old := t.slots
	t.slots = grown
	shift, mask := t.shift(), uint64(len(grown)-1)
	for i := range old {
		if old[i].key.tail == 0 {
			continue
		}
		at := old[i].key.hash() >> shift
		for grown[at].key.tail != 0 {
			at = (at + 1) & mask
		}
		grown[at] = old[i]
	}
	offheap.Free(old)
	return true
}

func (t *Table[V]) flush() {
	short := make([]byte, maxShortKey+1)
	for i := range t.slots {
		switch s := &t.slots[i]; {
		case s.key.tail == 0:
		case s.key.isLong():
			t.pass(s.key.long(t.longKeys), s.value)
		default:
			t.pass(s.key.short(short), s.value)
		}
	}
	t.stats.In += t.records
	t.stats.Out += int64(t.keys)
	t.records, t.keys, t.longKeys = 0, 0, t.longKeys[:0]
}

// Finish passes on all that the table holds. Only Free may follow.
func (t *Table[V]) Finish() (Stats, error) {
	t.foldBatch()
	t.flush()
	return t.stats, t.err
}
