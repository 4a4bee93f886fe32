package task

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/partition"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/record/sortbuf"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

func (a *Attempt) runMapOnly() (*wire.Result, error) {
	return &wire.Result{}, a.withPart(func() error { return a.mapInput(a.Inputs[0], 1) })
}

func (a *Attempt) runMap(memory *sortbuf.Memory) (*wire.Result, error) {
	path := shuffle.OutputPath(a.Scratch, a.Attempt)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	if err := memory.Reserve(int(a.budget.ring), a.budget.maxSortRecords()); err != nil {
		return nil, err
	}
	a.ring = sortbuf.NewCollector(memory, sortbuf.Options{
		Dir:                filepath.Dir(path),
		Partitions:         a.Reduces,
		SpillPercent:       settings.SpillPercent.Get(a.Settings),
		Merge:              a.budget.mergeLimits(a.Settings),
		Compression:        mapOutputCompression(a.Settings),
		Combine:            a.combiner(),
		MinSpillsToCombine: settings.CombineMinSpills.Get(a.Settings),
		Hashed:             !a.body.TotalOrder,
	})
	defer a.ring.Abandon()
	a.TableBytes, a.Partition = int(a.budget.table), partition.Hash(a.Reduces)
	if a.body.TotalOrder {
		a.Partition = partition.Ranges(a.Cuts)
	}
	// Hadoop's weights: the sort is the last third of a map.
	if err := a.mapInput(a.Inputs[0], 2.0/3); err != nil {
		return nil, err
	}
	stalled, merges := a.ring.Settle()
	if a.enterEarlier(wire.Spilling, stalled); merges {
		a.enter(wire.Merging)
	}
	file, stats, err := a.ring.Finish(path, a.DistinctKeys)
	if err != nil {
		return nil, err
	}
	indexSize, err := shuffle.WriteIndex(file)
	stats.Wrote(indexSize)
	a.countTally(stats.Tally)
	a.Count(counters.MapSpills, stats.Spills)
	a.Count(counters.MapMerges, stats.Merges)
	a.Count(counters.MapMaterializedBytes, file.Size())
	output := shuffle.MapOutput{Attempt: a.Attempt, Order: a.Order, Root: a.Scratch, Size: file.Size(), LargestBlock: file.LargestBlock}
	return &wire.Result{MapOutput: output, Digest: file.Digest}, err
}

// Presort returns a second ring, which gives its sorted batches to drain. drain runs beside the mapper,
// and may call Collect. The caller ends with Flush, and then with Abandon.
func (a *Attempt) Presort(drain func(run.Source) error) (*sortbuf.Collector, error) {
	ring := min(a.budget.ring, a.budget.table/2)
	if err := a.presort.Reserve(int(ring), int(a.budget.table-ring)/sortbuf.IndexBytesPerRecord); err != nil {
		return nil, err
	}
	return sortbuf.NewCollector(a.presort, sortbuf.Options{Partitions: 1, SpillPercent: settings.SpillPercent.Get(a.Settings), Drain: drain}), nil
}

// mapInput runs a source's body. weight is the share of the attempt's progress that this makes.
func (a *Attempt) mapInput(input wire.Input, weight float64) error {
	source := a.body.Sources[input.Source]
	layout := source.Layout
	layout.Delimiter, layout.SkipLength = settings.RecordDelimiter.Get(a.Settings), settings.MaxLineLength.Get(a.Settings)
	layout.MaxRecord, layout.MaxField = a.budget.maxRecord, settings.MaxCSVField.Get(a.Settings)
	perByte := weight / float64(max(format.Length(input.Splits), 1))
	var readErr error
	a.Files = func(yield func(*format.Input) bool) {
		var passed int64
		for _, a.Split = range input.Splits {
			before, length := float64(passed), float64(a.Split.Length)
			more := false
			readErr = a.readSplit(layout, func(in *format.Input) {
				in.OnRead = func(done float64) { a.setProgress((before + done*length) * perByte) }
				more = !a.probe(in) || yield(in)
			})
			if passed += a.Split.Length; readErr != nil || !more {
				return
			}
		}
	}
	err := source.Map(a)
	// A failed read ends the records early, which may be why the body failed too.
	return cmp.Or(readErr, err)
}

func (a *Attempt) readSplit(layout format.Layout, read func(*format.Input)) error {
	in, err := format.Open(a.store, a.Split, layout)
	if err != nil {
		return err
	}
	defer in.Close()
	if a.Spoil && in.Records != nil {
		in.Records = &spoiledRecords{Records: in.Records}
	}
	read(in)
	a.Count(counters.SplitRawBytes, int64(len(a.Split.String())))
	if in.Skipped > 0 {
		a.Count(counters.MapSkippedRecords, in.Skipped)
	}
	if a.Split.Path == "" {
		a.Count(counters.InputBytes, 0)
	} else {
		a.Count(counters.InputBytes, a.Split.Length)
		a.countFile(a.Split.Path, run.Tally{BytesRead: in.Fetched.Load(), FilesRead: 1})
	}
	return in.Err()
}
