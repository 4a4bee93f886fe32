package task

import (
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/partition"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	sampleWindowsPerReduce = 32
	maxSampleWindows       = 2048
	sampleKeysPerReduce    = 100
	// A mapper that emits little is sampled again in wider windows.
	firstSampleWindow, lastSampleWindow = 4 << 10, 256 << 10
)

// runSample finds the cuts of a total order, by mapping windows of the input.
func (a *Attempt) runSample() (*wire.Result, error) {
	a.Partition = partition.Hash(1)
	total := int64(1)
	for _, input := range a.Inputs {
		total += format.Length(input.Splits)
	}
	count := int64(min(sampleWindowsPerReduce*a.Reduces, maxSampleWindows))
	for length := int64(firstSampleWindow); ; length *= 8 {
		a.sample = partition.NewSample(a.budget.memory / 4)
		for _, input := range a.Inputs {
			share := float64(format.Length(input.Splits)) / float64(total)
			input.Splits = format.Windows(input.Splits, int(share*float64(count))+1, length)
			// Where maps may be dropped, the keys before a failure must do.
			if err := a.mapInput(input, 0); err != nil && settings.MapFailuresPercent.Get(a.Settings) == 0 {
				return nil, err
			}
		}
		if a.sample.Seen() >= int64(sampleKeysPerReduce*a.Reduces) || length >= lastSampleWindow || length*count >= total {
			return &wire.Result{Cuts: a.sample.Cuts(a.Reduces)}, nil
		}
	}
}
