// Package task runs attempts inside a worker process.
package task

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/partition"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/record/sortbuf"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

// Body is the part of a job that runs the user's code, on bytes.
type Body struct {
	Sources []Source
	// NewCombiner is nil if the job has no combiner. What it returns is used by one goroutine at a time.
	NewCombiner func() run.Combiner
	// Reduce reads Groups and writes Output.
	Reduce func(*Attempt) error
	// TotalOrder partitions by sampled ranges instead of by hash.
	TotalOrder bool
	// Presorts is set if the maps combine by themselves, through Attempt.Presort.
	Presorts bool
	// Preflight, if not nil, refuses a job that is sure to fail on this host. It gets the shipped folder.
	Preflight func(shipped string) error
	// OwnParts is set if the body makes its files with CreatePart, and is given no Output.
	OwnParts bool
	// PlainPartNames leaves out the m or r, as Hadoop's old API does.
	PlainPartNames bool
	// SideFiles commits all else that is found in an attempt's OutputDir too.
	SideFiles bool
}

// Combines reports whether values are folded before the reducer.
func (b Body) Combines(s settings.Settings) bool {
	return (b.NewCombiner != nil || b.Presorts) && settings.Combine.Get(s)
}

// Source is how a job maps one of its inputs.
type Source struct {
	// Layout lacks the fields that come from settings.
	Layout format.Layout
	// Map reads Files. It calls Collect or, if the job has no reducers, writes Output.
	Map func(*Attempt) error
}

// Attempt is what a Body works with.
type Attempt struct {
	wire.Assignment
	Context context.Context

	// Files opens a map's splits in turn, and ends early if one cannot be read. Split is the current one.
	Files  iter.Seq[*format.Input]
	Split  format.Split
	Groups *run.Groups
	Output *format.Output // nil if the job writes no folder
	// Spoil is set under test: what was on loan is to be overwritten as soon as the loan ends.
	Spoil bool

	// Partition is the job's default partitioner.
	Partition partition.Func
	// TableBytes is the memory for a combining table; 0 for none.
	TableBytes int
	// DistinctKeys is set by a Map that has collected no key twice.
	DistinctKeys bool
	// NameKey may be set by a Reduce whose keys do not print as they are sorted.
	NameKey func(*run.Record) string
	// PartOfKey may be set by a Reduce that was chosen by a part of each key. It lends that part, as text.
	PartOfKey func(*run.Record) []byte

	body    Body
	store   storage.Store
	budget  budget
	ring    *sortbuf.Collector
	sample  *partition.Sample
	stored  map[int]*storedFile
	bad     badRecords
	parts   []*format.Output
	presort *sortbuf.Memory
	probed  wire.Probed

	work       wire.Work
	phaseBegan time.Time

	// What its reports tell:
	progress   atomic.Uint64 // the bits of a float64
	inputBytes atomic.Int64
	stall      atomic.Pointer[func() string]

	countersMu sync.Mutex
	counters   counters.Set
}

// Count adds to a counter.
func (a *Attempt) Count(key counters.Key, n int64) {
	a.countersMu.Lock()
	defer a.countersMu.Unlock()
	a.counters.Add(key, n)
}

// Collect copies a record into the map's output.
func (a *Attempt) Collect(partition int, key, value []byte) error {
	if size := len(key) + len(value); size > a.budget.maxRecord {
		return a.tooLarge(size)
	}
	if a.sample != nil {
		a.sample.Add(key)
		return nil
	}
	return a.ring.Collect(partition, key, value)
}

func (a *Attempt) tooLarge(size int) error {
	return FatalError{fmt.Errorf("an emitted record has %d bytes, %s", size, format.TooLarge(a.budget.maxRecord))}
}

// Sampling reports whether the attempt only samples keys, so that all else that it makes is dropped.
func (a *Attempt) Sampling() bool { return a.Attempt.Task.Kind == ids.Sample }

// MaxRecord is the size of the largest record that fits the task.
func (a *Attempt) MaxRecord() int { return a.budget.maxRecord }

// BufferBytes is what a step may keep in memory of its own.
func (a *Attempt) BufferBytes() int { return int(a.budget.memory / 16) }

func (a *Attempt) combiner() run.Combiner {
	if a.body.NewCombiner == nil || !a.body.Combines(a.Settings) {
		return nil
	}
	return a.body.NewCombiner()
}

func (a *Attempt) countTally(tally run.Tally) {
	a.Count(counters.SpilledRecords, tally.Spilled)
	a.Count(counters.FileBytesRead, tally.BytesRead)
	a.Count(counters.FileBytesWritten, tally.BytesWritten)
	a.Count(counters.FileReadOps, tally.FilesRead)
	a.Count(counters.FileLargeReadOps, 0)
	a.Count(counters.FileWriteOps, tally.FilesWritten)
	if a.Reduces > 0 {
		a.Count(counters.CombineInputRecords, tally.CombineIn)
		a.Count(counters.CombineOutputRecords, tally.CombineOut)
	}
}

// countFile counts one that was read or written, under its own file system.
func (a *Attempt) countFile(path string, tally run.Tally) {
	if storage.IsLocal(path) {
		a.countTally(tally)
		return
	}
	a.Count(counters.HDFSBytesRead, tally.BytesRead)
	a.Count(counters.HDFSBytesWritten, tally.BytesWritten)
}

// MaxCounters stops a program that makes a counter of every key.
const MaxCounters = 100_000

// ErrTooManyCounters is the failure of a task that has more.
var ErrTooManyCounters error = FatalError{fmt.Errorf("the task has over %d counters; to count by key, emit the key and sum it", MaxCounters)}

// FatalError is a failure that another attempt would only repeat.
type FatalError struct{ Err error }

func (e FatalError) Error() string { return e.Err.Error() }
func (e FatalError) Unwrap() error { return e.Err }

func (a *Attempt) describe(err error) *wire.Failure {
	err = scratch.Explain(err, a.Scratch)
	_, badInput := errors.AsType[*format.BadInputError](err)
	_, fatal := errors.AsType[FatalError](err)
	failure := &wire.Failure{Message: err.Error(), Fatal: badInput || fatal, DiskFull: scratch.DiskFull(err)}
	if lost, ok := errors.AsType[*shuffle.LostError](err); ok && a.Attempt.Task.Kind == ids.Reduce {
		failure.LostMap = &lost.Map
	}
	return failure
}
