package sortbuf

import (
	"encoding/binary"

	"github.com/rackfold/rackfold/internal/record/bytekey"
	"github.com/rackfold/rackfold/internal/record/run"
)

// indexed is a batch with an entry for each record, grouped by partition in the order emitted.
type indexed struct {
	sorter
	entries []entry
	ends    []int // of each partition in entries
	shared  int   // bytes that all keys start with
}

func (m *Memory) index(b batch) *indexed {
	next, start := b.counts, 0
	for partition, count := range next {
		next[partition], start = start, start+count
	}
	ring, entries, shared, at := m.ring, m.entries, len(b.prefix), b.start
	for range b.records {
		if at == b.wrap {
			at = 0
		}
		record := ring[at:]
		partition := binary.LittleEndian.Uint32(record)
		keyEnd := metadataSize + int(binary.LittleEndian.Uint32(record[4:]))
		size := keyEnd + int(binary.LittleEndian.Uint32(record[8:]))
		entries[next[partition]] = entry{sortWord(record[metadataSize+shared : keyEnd]), uint32(at), uint32(size)}
		next[partition]++
		at += size
	}
	return &indexed{sorter: sorter{ring: ring, spare: m.spare}, entries: entries, ends: next, shared: shared}
}

// count is that of a partition's records. A nil batch has none.
func (b *indexed) count(partition int) int {
	switch {
	case b == nil:
		return 0
	case partition == 0:
		return b.ends[0]
	default:
		return b.ends[partition] - b.ends[partition-1]
	}
}

// partition sorts one partition. Reading it at once finds in the cache what the sort loaded.
func (b *indexed) partition(partition int) run.Source {
	entries := b.entries[b.ends[partition]-b.count(partition) : b.ends[partition]]
	b.sort(entries, b.shared)
	return &cursor{ring: b.ring, entries: entries}
}

// gatherBatch is how many records' cache misses are made to overlap.
const gatherBatch = 32

// cursor reads sorted entries' records from the ring.
type cursor struct {
	record  run.Record
	ring    []byte
	entries []entry
	next    int
	touched byte
}

func (c *cursor) Err() error { return nil }

func (c *cursor) Next() *run.Record {
	if c.next >= len(c.entries) {
		return nil
	}
	if c.next%gatherBatch == 0 {
		c.touched += touch(c.ring, c.entries[c.next:min(c.next+gatherBatch, len(c.entries))])
	}
	e := c.entries[c.next]
	c.next++
	record := c.ring[e.at : e.at+e.size]
	keyEnd := metadataSize + binary.LittleEndian.Uint32(record[4:])
	key := record[metadataSize:keyEnd]
	if e.word == sameKey {
		c.record.Code = run.Repeat
	} else {
		c.record.Code = run.CodeAfter(key, bytekey.CommonPrefix(c.record.Key, key))
	}
	c.record.Key, c.record.Value = key, record[keyEnd:]
	return &c.record
}

// touch starts loading the records into the cache. Go has no prefetch, but the CPU overlaps loads that
// do not depend on each other. The caller stores the result, so that the compiler keeps them.
func touch(ring []byte, entries []entry) (sum byte) {
	for _, e := range entries {
		last := e.size - 1
		sum += ring[e.at] + ring[e.at+min(64, last)] + ring[e.at+min(128, last)]
	}
	return sum
}
