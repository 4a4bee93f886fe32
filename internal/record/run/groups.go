package run

import (
	"bytes"

	"github.com/rackfold/rackfold/internal/pulse"
)

// Groups walks a Source key by key. It holds one record at a time, so a key's values may exceed memory.
type Groups struct {
	src  Source
	head *Record
	// head is the first record of a key that NextKey has yet to return, or nil after the last key.
	betweenKeys bool
	// head's value has not been returned.
	unread bool
	// If wide is set, the current group has every key that starts with prefix.
	wide   bool
	prefix []byte

	Keys, Records int64
	// OnSample, if set, is lent every RecordsPerSample-th record, between calls to the Source.
	OnSample func(*Record)
}

// RecordsPerSample is a power of two.
const RecordsPerSample = 128

// NewGroups reads the first record of src.
func NewGroups(src Source) *Groups {
	return &Groups{src: src, head: src.Next(), betweenKeys: true}
}

// NextKey skips what is left of the current key, and returns the first record of the next one, or nil.
// The record is on loan until the second call to NextValue.
func (g *Groups) NextKey() *Record {
	for !g.betweenKeys {
		g.NextValue()
	}
	if g.head != nil {
		g.betweenKeys, g.unread = false, true
		g.Keys++
		g.countRecord()
	}
	return g.head
}

// Widen makes the group that NextKey has just begun take in all keys that share its first length bytes.
// Once it has been called, it must be for each group.
func (g *Groups) Widen(length int) {
	g.wide, g.prefix = true, append(g.prefix[:0], g.head.Key[:length]...)
}

// NextValue lends the current key's next value, until the next call.
func (g *Groups) NextValue() (value []byte, ok bool) {
	if g.unread {
		g.unread = false
		return g.head.Value, true
	}
	if g.betweenKeys {
		return nil, false
	}
	g.head = g.src.Next()
	if g.head == nil || g.head.Code != Repeat && (!g.wide || !bytes.HasPrefix(g.head.Key, g.prefix)) {
		g.betweenKeys = true
		return nil, false
	}
	g.countRecord()
	return g.head.Value, true
}

func (g *Groups) countRecord() {
	pulse.Beat()
	if g.Records++; g.Records&(RecordsPerSample-1) == 0 && g.OnSample != nil {
		g.OnSample(g.head)
	}
}

// Err returns the Source's failure. After one, the last key's values were cut short.
func (g *Groups) Err() error { return g.src.Err() }

// Combiner writes, for each key of in, at least one record with that key and its Code.
type Combiner func(in *Groups, out *Writer) error

// Tally counts the work of sorting and merging.
type Tally struct {
	Spilled                 int64 // records written to disk
	CombineIn, CombineOut   int64
	BytesRead, BytesWritten int64
	FilesRead, FilesWritten int64
}

// Add adds other to t.
func (t *Tally) Add(other Tally) {
	t.Spilled += other.Spilled
	t.CombineIn += other.CombineIn
	t.CombineOut += other.CombineOut
	t.BytesRead += other.BytesRead
	t.BytesWritten += other.BytesWritten
	t.FilesRead += other.FilesRead
	t.FilesWritten += other.FilesWritten
}

// Wrote counts a finished file.
func (t *Tally) Wrote(size int64) {
	t.BytesWritten += size
	t.FilesWritten++
}

// Copy appends all of src, through the combiner unless it is nil.
func (w *Writer) Copy(src Source, combine Combiner, tally *Tally) error {
	before := w.records
	if combine == nil {
		for record := src.Next(); record != nil && w.err == nil; record = src.Next() {
			w.Append(record)
		}
	} else if groups := NewGroups(src); groups.head != nil {
		if err := combine(groups, w); err != nil {
			return err
		}
		tally.CombineIn += groups.Records
		tally.CombineOut += w.records - before
	}
	tally.Spilled += w.records - before
	return src.Err()
}
