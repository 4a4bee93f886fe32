package task

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

// copyWeight is the share of a reducer's progress that gathering its input makes.
const copyWeight = 1.0 / 3

const recordsPerProgress = 1 << 16

func (a *Attempt) runReduce(outputs *wire.Mailbox[shuffle.MapOutput], send func(wire.Report) error) (*wire.Result, error) {
	options := a.shuffleOptions()
	options.OnLost = func(lost *shuffle.LostError, counts counters.Set) {
		_ = send(wire.Report{Attempt: a.Attempt, Lost: a.describe(lost), Counters: counts}) // Serve notices a broken stream
	}
	if err := os.Mkdir(options.Dir, 0o700); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(options.Dir) }() // else it goes with the run's scratch
	gathering := shuffle.New(options)
	defer func() {
		counts, tally := gathering.Counts()
		a.countersMu.Lock()
		a.counters.Merge(counts)
		a.countersMu.Unlock()
		a.countTally(tally)
	}()
	stream, err := gathering.Run(a.Context, outputs.Take)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	a.enter(wire.Reducing)
	counts, _ := gathering.Counts()
	a.inputBytes.Store(counts.Get(counters.ReduceShuffleBytes))
	return &wire.Result{}, a.withPart(func() error {
		source := stream.Source
		if a.Spoil {
			source = &spoiledSource{Source: source}
		}
		a.Groups = run.NewGroups(source)
		var hot hotKeys
		var parts hotParts
		defer func() { a.work.HotKeys = append(hot.settle(), parts.largest()...) }()
		a.Groups.OnSample = func(record *run.Record) {
			if a.PartOfKey != nil {
				parts.sample(a.PartOfKey(record))
			} else {
				hot.sample(a.Groups.Keys, func() string { return a.nameKey(record) })
			}
			if a.Groups.Records%recordsPerProgress == 0 {
				a.setProgress(copyWeight + (1-copyWeight)*stream.Progress())
			}
		}
		// A failed read cuts a key's values short, which may be why the body failed too.
		if err := a.body.Reduce(a); err != nil || a.Groups.Err() != nil {
			return cmp.Or(gathering.Blame(a.Groups.Err()), err)
		}
		a.Count(counters.ReduceInputGroups, a.Groups.Keys)
		a.Count(counters.ReduceInputRecords, a.Groups.Records)
		return nil
	})
}

func (a *Attempt) shuffleOptions() shuffle.Options {
	s := a.Settings
	space := float64(a.budget.memory) * 0.6
	if maxHeap := KeysOf(a.Attempt.Task.Kind).JavaOptions(s).MaxHeap; maxHeap > 0 {
		space = min(space, float64(maxHeap))
	}
	budget := space * settings.ShuffleBufferPercent.Get(s)
	options := shuffle.Options{
		Partition:      a.Attempt.Task.Number,
		Maps:           a.Maps,
		Dir:            filepath.Join(a.Scratch, a.Attempt.String()),
		Job:            a.ShuffleJob,
		Secret:         a.Secret,
		Fetchers:       settings.ParallelCopies.Get(s),
		ConnectTimeout: time.Duration(settings.ShuffleConnectTimeout.Get(s)) * time.Millisecond,
		ReadTimeout:    time.Duration(settings.ShuffleReadTimeout.Get(s)) * time.Millisecond,
		Budget:         int64(budget),
		SegmentLimit:   int64(budget * settings.ShuffleSegmentPercent.Get(s)),
		MergeAt:        int64(budget * settings.ShuffleMergePercent.Get(s)),
		Keep:           int64(space * settings.ReduceBufferPercent.Or(s, 1)),
		Merge:          a.budget.mergeLimits(s),
		Compression:    mapOutputCompression(s),
		OnProgress: func(done float64) {
			if a.setProgress(copyWeight * done); done == 1 { // the attempt's own goroutine is waiting
				a.enter(wire.Merging)
			}
		},
	}
	if settings.MemoryToMemory.Get(s) {
		options.MemoryFanIn = settings.MemoryToMemoryThreshold.Or(s, settings.SortFactor.Or(s, 10))
	}
	// Segments read in place take no memory, so combining them first would only be another pass.
	if !settings.DirectReads.Get(s) {
		options.Combine = a.combiner()
	}
	return options
}
