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
	batchSize = 1 << 8
	// A table that took fewer than minHitPercent of its records as hits is then bypassed for
	// bypassFactor times as many records.
	minHitPercent = 20
	bypassFactor  = 16

	// A slot of the index holds an entry's number, 0 for none, below some bits of its key's hash.
	numberBits   = 24
	numberMask   = 1<<numberBits - 1
	slotSize     = 4
	initialSlots = 4 * batchSize
)

type entry[V any] struct {
	key   packedKey
	value V
}

// Table folds the values of equal keys, in the order added. When it is full it passes every key on,
// and starts again; when that happens depends on the records and its size alone.
//
// Entries lie in the order of arrival, which keeps the common keys together in the cache. A small
// open-addressed index, at most half full, finds them.
type Table[V any] struct {
	batch   [batchSize]entry[V]
	batched int
	bypass  int64  // records still to be passed straight on
	staged  []byte // the batch's long keys

	index    []uint32
	entries  []entry[V] // the first is unused, and matches no key
	longKeys []byte
	records  int64 // added since the last flush

	// foldBatch's scratch space.
	hashes     [batchSize]uint64
	candidates [batchSize]uint32
	touched    uint64

	fold  func(a, b V) V
	pass  func(key []byte, value V)
	stats Stats
}

// Stats counts what a table did.
type Stats struct {
	In, Out  int64 // records that it folded, and that it made of them
	Bypassed int64 // records that it passed straight on
	KeyBytes int64 // of all that it was given
	// Repeats is set if it may have passed one key on twice.
	Repeats bool
}

// NewTable makes a table that takes about maxBytes at most, a third of it for long keys. V must hold no
// pointers. The caller ends it with Free.
func NewTable[V any](maxBytes int, fold func(a, b V) V, pass func(key []byte, value V)) (*Table[V], error) {
	const slotsPerKey = 4 // at most: two, rounded up to a power of two
	maxKeys := min(max(maxBytes*2/3/(int(unsafe.Sizeof(entry[V]{}))+slotsPerKey*slotSize), 2*batchSize), numberMask)
	index, indexErr := offheap.Make[uint32](1 << bits.Len(uint(2*maxKeys)))
	entries, entriesErr := offheap.Make[entry[V]](maxKeys)
	longKeys, keysErr := offheap.Make[byte](max(maxBytes/3, 2*batchSize*maxLongKey))
	t := &Table[V]{fold: fold, pass: pass, index: index, entries: entries, longKeys: longKeys}
	if err := errors.Join(indexErr, entriesErr, keysErr); err != nil {
		t.Free()
		return nil, err
	}
	t.index, t.entries, t.longKeys = index[:initialSlots], entries[:1], longKeys[:0]
	return t, nil
}

// Free returns the table's memory to the system.
func (t *Table[V]) Free() {
	offheap.Free(t.index)
	offheap.Free(t.entries)
	offheap.Free(t.longKeys)
	t.index, t.entries, t.longKeys = nil, nil, nil
}

// Adder returns the function that adds a record. It copies the key.
//
// A closure, and a string for the key, let a mapper's Emit land here with no call in between. Go does
// not inline into a closure whose maker was itself inlined.
//
//go:noinline
func (t *Table[V]) Adder() func(key string, value V) {
	return func(key string, value V) {
		t.stats.KeyBytes += int64(len(key))
		if t.bypass == 0 && readableAsShort(key) && t.batched < batchSize-1 {
			t.batch[uint8(t.batched)] = entry[V]{packShort(key), value}
			t.batched++
		} else {
			t.addSlowly(unsafe.Slice(unsafe.StringData(key), len(key)), value)
		}
	}
}

func (t *Table[V]) addSlowly(key []byte, value V) {
	record := &t.batch[uint8(t.batched)]
	switch {
	case t.bypass > 0 || len(key) > maxLongKey:
		t.bypass, t.stats.Repeats = max(t.bypass-1, 0), true
		t.stats.Bypassed++
		t.pass(key, value)
		return
	case len(key) <= maxShortKey:
		var padded [maxShortKey + 1]byte
		*record = entry[V]{packShort(unsafe.String(&padded[0], copy(padded[:], key))), value}
	default:
		*record = entry[V]{packLong(key, len(t.staged)), value}
		t.staged = append(t.staged, key...)
	}
	if t.batched++; t.batched == batchSize {
		t.foldBatch()
		t.makeRoom()
	}
}

// The index takes a hash's top bits, and the tag in a slot some from the middle.
func (t *Table[V]) shift() uint { return uint(bits.LeadingZeros64(uint64(len(t.index)))+1) & 63 }
func tagOf(hash uint64) uint32  { return uint32(hash) &^ numberMask }

// foldBatch works in passes. Go has no prefetch, but the CPU overlaps the loads of a short loop whose
// turns do not depend on each other.
func (t *Table[V]) foldBatch() {
	batch, index, entries, shift := t.batch[:t.batched], t.index, t.entries, t.shift()
	hashes, candidates := t.hashes[:len(batch)], t.candidates[:len(batch)]
	for i := range batch {
		hashes[i] = batch[i].key.hash()
	}
	for i, hash := range hashes {
		candidates[i] = index[hash>>shift]
	}
	for i, hash := range hashes {
		slot := candidates[i]
		for at := hash >> shift; slot^tagOf(hash) > numberMask && slot != 0; slot = index[at] {
			at = (at + 1) & uint64(len(index)-1)
		}
		candidates[i] = slot & numberMask
	}
	var touched uint64
	for _, number := range candidates {
		touched += entries[number].key.head + entries[number].key.tail
	}
	if len(t.staged) > 0 {
		for _, number := range candidates {
			if key := entries[number].key; key.isLong() {
				text := key.long(t.longKeys)
				touched += uint64(text[0] + text[len(text)-1])
			}
		}
	}
	t.touched = touched
	t.foldCandidates()
	t.records += int64(len(batch))
	t.batched, t.staged = 0, t.staged[:0]
}

func (t *Table[V]) foldCandidates() {
	for i := range t.batched {
		record := &t.batch[uint8(i)]
		found := &t.entries[t.candidates[uint8(i)]]
		if (found.key.head^record.key.head)|(found.key.tail^record.key.tail)|record.key.tail&longMark != 0 {
			if found = t.findOrInsert(record, t.hashes[uint8(i)]); found == nil {
				continue
			}
		}
		found.value = t.fold(found.value, record.value)
	}
}

// findOrInsert returns nil if it has inserted the record.
func (t *Table[V]) findOrInsert(record *entry[V], hash uint64) *entry[V] {
	key, at := record.key, hash>>t.shift()
	for ; t.index[at] != 0; at = (at + 1) & uint64(len(t.index)-1) {
		if t.index[at]^tagOf(hash) > numberMask {
			continue
		}
		found := &t.entries[t.index[at]&numberMask]
		if found.key == key && !key.isLong() ||
			found.key.isLong() && key.isLong() && bytes.Equal(found.key.long(t.longKeys), key.long(t.staged)) {
			return found
		}
	}
	if key.isLong() {
		key = key.movedTo(len(t.longKeys))
		t.longKeys = append(t.longKeys, record.key.long(t.staged)...)
	}
	t.index[at] = tagOf(hash) | uint32(len(t.entries))
	t.entries = append(t.entries, entry[V]{key, record.value})
	return nil
}

// makeRoom sees that the next batch fits, even if all its keys are new.
func (t *Table[V]) makeRoom() {
	if cap(t.entries)-len(t.entries) < batchSize || cap(t.longKeys)-len(t.longKeys) < batchSize*maxLongKey {
		if hits := t.records - int64(len(t.entries)); hits*100 < t.records*minHitPercent {
			t.bypass = t.records * bypassFactor
		}
		t.stats.Repeats = true
		t.flush()
		clear(t.index)
	} else if 2*(len(t.entries)+batchSize) > len(t.index) {
		t.growIndex()
	}
}

// growIndex enters the keys in the order of arrival, so the common ones keep the first slot tried.
func (t *Table[V]) growIndex() {
	clear(t.index)
	t.index = t.index[:2*len(t.index)]
	index, shift := t.index, t.shift()
	for number := 1; number < len(t.entries); number++ {
		hash := t.entries[number].key.hash()
		at := hash >> shift
		for index[at] != 0 {
			at = (at + 1) & uint64(len(index)-1)
		}
		index[at] = tagOf(hash) | uint32(number)
	}
}

func (t *Table[V]) flush() {
	short := make([]byte, maxShortKey+1)
	for _, e := range t.entries[1:] {
		if e.key.isLong() {
			t.pass(e.key.long(t.longKeys), e.value)
		} else {
			t.pass(e.key.short(short), e.value)
		}
	}
	t.stats.In += t.records
	t.stats.Out += int64(len(t.entries) - 1)
	t.records, t.entries, t.longKeys = 0, t.entries[:1], t.longKeys[:0]
}

// Finish passes on all that the table holds. Only Free may follow.
func (t *Table[V]) Finish() Stats {
	t.foldBatch()
	t.flush()
	return t.stats
}
