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
	result, err := a.writePart(func() error { return a.mapSplit(a.Splits[0], 1) })
	if err == nil {
		a.Count(counters.MapOutputRecords, a.Output.Records)
	}
	return result, err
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
	})
	defer a.ring.Abandon()
	a.TableBytes, a.Partition = int(a.budget.table), partition.Hash(a.Reduces)
	if a.body.TotalOrder {
		a.Partition = partition.Ranges(a.Cuts)
	}
	// Hadoop's weights: the sort is the last third of a map.
	if err := a.mapSplit(a.Splits[0], 2.0/3); err != nil {
		return nil, err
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
	output := shuffle.MapOutput{Attempt: a.Attempt, Order: a.Split.Order, Root: a.Scratch, Size: file.Size(), LargestBlock: file.LargestBlock}
	return &wire.Result{MapOutput: output}, err
}

// mapSplit runs the body on a split. weight is the share of the attempt's progress that this makes.
func (a *Attempt) mapSplit(split format.Split, weight float64) error {
	input, err := format.Open(a.store, split, format.Layout{
		RecordLength: a.body.RecordLength,
		Delimiter:    settings.RecordDelimiter.Get(a.Settings),
		SkipLength:   settings.MaxLineLength.Get(a.Settings),
		MaxRecord:    a.budget.maxRecord,
	})
	if err != nil {
		return err
	}
	defer input.Close()
	input.OnRead = func(done float64) { a.setProgress(done * weight) }
	a.Input, a.Split = input.Records, split
	// A failed read ends the records early, which may be why the body failed too.
	if err := a.body.Map(a); err != nil || input.Err() != nil {
		return cmp.Or(input.Err(), err)
	}
	a.Count(counters.SplitRawBytes, int64(len(split.String())))
	if input.Skipped > 0 {
		a.Count(counters.MapSkippedRecords, input.Skipped)
	}
	if split.Path == "" {
		a.Count(counters.InputBytes, 0)
		return nil
	}
	a.Count(counters.InputBytes, split.Length)
	a.countTally(run.Tally{BytesRead: input.Fetched, FilesRead: 1})
	return nil
}

const (
	sampleWindowsPerReduce = 32
	maxSampleWindows       = 2048
	sampleKeysPerReduce    = 100
	// A mapper that emits little is sampled again in wider windows.
	firstSampleWindow, lastSampleWindow = 4 << 10, 256 << 10
)

func (a *Attempt) runSample() (*wire.Result, error) {
	a.Partition = partition.Hash(1)
	var total int64
	for _, split := range a.Splits {
		total += split.Length
	}
	count := min(sampleWindowsPerReduce*a.Reduces, maxSampleWindows)
	for length := int64(firstSampleWindow); ; length *= 8 {
		a.sample = partition.NewSample(a.budget.memory / 4)
		for _, window := range format.Windows(a.Splits, count, length) {
			if err := a.mapSplit(window, 0); err != nil {
				return nil, err
			}
		}
		if a.sample.Seen() >= int64(sampleKeysPerReduce*a.Reduces) || length >= lastSampleWindow || length*int64(count) >= total {
			return &wire.Result{Cuts: a.sample.Cuts(a.Reduces)}, nil
		}
	}
}
