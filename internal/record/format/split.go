package format

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/storage"
)

// Split is the input of one map: a range of a file's bytes or, with no Path, of row numbers.
type Split struct {
	Path          string
	Start, Length int64
	// FileSize is the file's size when the job was planned. What is appended later is not read, so
	// that a retry reads the same records.
	FileSize int64
	// Order is the split's place in input order, which is the order of equal keys' values.
	Order int
}

func (s Split) String() string {
	if s.Path == "" {
		return fmt.Sprintf("rows %d+%d", s.Start, s.Length)
	}
	return fmt.Sprintf("%s:%d+%d", s.Path, s.Start, s.Length)
}

const (
	// slop lets a file's last split be a little larger, instead of leaving a tiny one after it.
	slop = 1.1
	// MaxSplits bounds the plan's memory.
	MaxSplits = 5_000_000
)

// SplitSize is Hadoop's rule.
func SplitSize(minSize, maxSize, blockSize int64) int64 {
	return max(minSize, min(maxSize, blockSize), 1)
}

// SplitFiles cuts each file by itself; a compressed one stays whole. As in Hadoop the longest splits
// come first, and a split's place in the result is its map's number.
func SplitFiles(files []storage.Info, size int64) ([]Split, error) {
	var splits []Split
	for _, file := range files {
		codec, err := compress.Of(file.Path)
		if err != nil {
			return nil, err
		}
		start := int64(0)
		if codec == nil {
			if int64(len(splits))+file.Size/size > MaxSplits {
				return nil, fmt.Errorf("splits of %d bytes would make more than %d maps; raise mapreduce.input.fileinputformat.split.minsize", size, MaxSplits)
			}
			for ; float64(file.Size-start)/float64(size) > slop; start += size {
				splits = append(splits, Split{file.Path, start, size, file.Size, len(splits)})
			}
		}
		splits = append(splits, Split{file.Path, start, file.Size - start, file.Size, len(splits)})
	}
	slices.SortStableFunc(splits, func(a, b Split) int { return cmp.Compare(b.Length, a.Length) })
	return splits, nil
}

// SplitRows shares the numbers from 0 to rows-1 among the maps.
func SplitRows(rows int64, maps int) []Split {
	splits := make([]Split, maps)
	start := int64(0)
	for i := range splits {
		hi, lo := bits.Mul64(uint64(rows), uint64(i+1))
		end, remainder := bits.Div64(hi, lo, uint64(maps))
		end += min(remainder, 1) // rounded up, as TeraGen does
		splits[i] = Split{Start: start, Length: int64(end) - start, Order: i}
		start = int64(end)
	}
	return splits
}

// Windows returns up to count stretches of the given length, spread evenly over the input that splits
// cover. They do not depend on where the splits fall. An input no larger than all of them is covered whole.
func Windows(splits []Split, count int, length int64) []Split {
	var wholes []Split
	var total int64
	for _, split := range slices.SortedFunc(slices.Values(splits), func(a, b Split) int { return a.Order - b.Order }) {
		if total += split.Length; split.Start == 0 {
			wholes = append(wholes, split)
		} else {
			wholes[len(wholes)-1].Length += split.Length
		}
	}
	stride := total / int64(count)
	if stride <= length {
		return wholes
	}
	var windows []Split
	var next int64 // from the start of whole
	for _, whole := range wholes {
		codec, _ := compress.Of(whole.Path) // SplitFiles has refused the unreadable
		first := len(windows)
		for ; next < whole.Length; next += stride {
			if codec != nil && len(windows) > first {
				windows[first].Length += length // it can only be read from its start
				continue
			}
			window := whole
			window.Start, window.Length = next, min(length, whole.Length-next)
			if codec != nil {
				window.Start = 0
			}
			windows = append(windows, window)
		}
		next -= whole.Length
	}
	return windows
}
