// Package sortbuf turns what a mapper emits into one file, sorted by partition and key.
//
// Records collect in a ring. When a batch of them fills its share, a background spill sorts, combines
// and writes it while the mapper fills the rest. At the end the spills are merged. Where a batch ends
// depends on the records and the options alone, never on how fast a spill went.
package sortbuf

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/rackfold/rackfold/internal/record/bytekey"
	"github.com/rackfold/rackfold/internal/record/merge"
	"github.com/rackfold/rackfold/internal/record/run"
)

// Options configure a Collector.
type Options struct {
	Dir          string // for the spills
	Partitions   int
	SpillPercent float64
	Merge        merge.Limits
	Compression  run.Compression
	Combine      run.Combiner // may be nil
	// MinSpillsToCombine is the number of spills from which their merge combines again.
	MinSpillsToCombine int
	// Hashed is set unless the partitions are ranges of keys, of which one tells nothing about another.
	Hashed bool
	// Drain, if set, takes each sorted batch of the one partition, and nothing is written. Flush then
	// stands in for Finish.
	Drain func(run.Source) error
}

const (
	// Each record in the ring starts with its metadata: partition, key length, value length.
	metadataSize = 12
	// maxSharedPrefix bounds the prefix that a batch's sort skips without looking.
	maxSharedPrefix = 256
	noWrap          = -1
)

// Stats counts a Collector's work.
type Stats struct {
	run.Tally
	Spills, Merges int64
}

// batch is the records of one spill. They lie from start on, and from 0 on once they reach wrap.
type batch struct {
	start, wrap int
	records     int
	counts      []int  // by partition
	prefix      []byte // shared by all keys
}

// Collector takes one map attempt's output. Its first failure sticks.
type Collector struct {
	ring []byte
	head int // where the next record goes
	room int // how much fits there with no further check
	open batch

	options  Options
	memory   *Memory
	spilling int           // bytes of the ring that the background spill holds
	done     chan struct{} // closed by the background spill
	stalled  time.Duration
	err      error

	// The background spill owns these until done is closed.
	spills   []run.File
	named    int
	stats    Stats
	spillErr error
}

// NewCollector starts an empty ring in memory. The caller ends it with Finish or Abandon.
func NewCollector(memory *Memory, options Options) *Collector {
	c := &Collector{ring: memory.ring, memory: memory, options: options}
	c.openBatch()
	return c
}

// Collect copies a record into the ring.
func (c *Collector) Collect(partition int, key, value []byte) error {
	size := metadataSize + len(key) + len(value)
	if size > c.room {
		if size > len(c.ring) {
			return c.spillAlone(partition, key, value)
		}
		if c.makeRoom(size); c.err != nil {
			c.room = 0
			return c.err
		}
		if c.open.records == 0 {
			c.open.prefix = bytes.Clone(key[:min(len(key), maxSharedPrefix)])
		}
	}
	record := c.ring[c.head : c.head+size]
	binary.LittleEndian.PutUint64(record, uint64(partition)|uint64(len(key))<<32)
	binary.LittleEndian.PutUint32(record[8:], uint32(len(value)))
	copy(record[metadataSize:], key)
	copy(record[metadataSize+len(key):], value)
	c.head += size
	c.room -= size
	c.open.records++
	c.open.counts[partition]++
	if prefix := c.open.prefix; len(prefix) > 0 && !bytes.HasPrefix(key, prefix) {
		c.open.prefix = prefix[:bytekey.CommonPrefix(prefix, key)]
	}
	return nil
}

func (c *Collector) openBatch() {
	c.open = batch{start: c.head, wrap: noWrap, counts: make([]int, c.options.Partitions)}
	c.room = 0
}

// used returns the open batch's bytes, and its span, which includes what it skipped at the ring's end.
func (c *Collector) used() (bytes, span int) {
	if c.open.wrap == noWrap {
		return c.head - c.open.start, c.head - c.open.start
	}
	return c.open.wrap - c.open.start + c.head, len(c.ring) - c.open.start + c.head
}

// makeRoom prepares size unbroken bytes at head, which the ring must be able to hold.
func (c *Collector) makeRoom(size int) {
	threshold := int(float64(len(c.ring)) * c.options.SpillPercent)
	maxRecords := len(c.memory.entries)
	wraps, needed := c.head+size > len(c.ring), size
	if wraps {
		needed += len(c.ring) - c.head
	}
	bytes, span := c.used()
	if bytes+size > threshold || c.open.records == maxRecords || span+needed > len(c.ring) {
		c.startSpill()
		span = 0
	}
	if c.spilling+span+needed > len(c.ring) {
		c.awaitSpill()
	}
	switch {
	case needed > len(c.ring): // the ring is empty, and the record fits only from its start
		c.head, c.open.start = 0, 0
	case wraps:
		c.head, c.open.wrap = 0, c.head
	}
	bytes, span = c.used()
	c.room = max(size, min(len(c.ring)-c.head, len(c.ring)-c.spilling-span, threshold-bytes,
		(maxRecords-c.open.records)*metadataSize))
}
