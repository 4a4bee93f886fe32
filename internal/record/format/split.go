package format

import (
	"fmt"
	"math/bits"

	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/storage"
)

// Split is a range of a file's bytes or, with no Path, of row numbers.
type Split struct {
	Path          string
	Start, Length int64
	// FileSize is the file's size when the job was planned. What is appended later is not read, so
	// that a retry reads the same records.
	FileSize int64
	// Sequential is set if the file can be read only from its start.
	Sequential bool
}

func (s Split) String() string {
	if s.Path == "" {
		return fmt.Sprintf("rows %d+%d", s.Start, s.Length)
	}
	return fmt.Sprintf("%s:%d+%d", s.Path, s.Start, s.Length)
}

// End is the offset after the split's last byte.
func (s Split) End() int64 { return s.Start + s.Length }

// Length sums the splits' lengths.
func Length(splits []Split) (total int64) {
	for _, split := range splits {
		total += split.Length
	}
	return total
}

const (
	// slop lets a file's last split be a little larger, instead of leaving a tiny one after it.
	slop = 1.1
	// MaxSplits bounds the plan's memory.
	MaxSplits = 5_000_000
	// openCost is the bytes that could be mapped in the time that opening a file takes.
	openCost = 4 << 10
)

// SplitSize is Hadoop's rule.
func SplitSize(minSize, maxSize, blockSize int64) int64 {
	return max(minSize, min(maxSize, blockSize), 1)
}

// Wholes returns a split for each file.
func Wholes(files []storage.Info, kind Kind) ([]Split, error) {
	splits := make([]Split, len(files))
	for i, file := range files {
		codec, err := compress.Of(file.Path)
		switch {
		case kind == Sequence: // its header names its codec
			codec = nil
		case kind == Streams: // the user's reader may know a suffix that we do not
		case err != nil:
			return nil, err
		case kind == Sections && codec != nil:
			return nil, fmt.Errorf("%s is compressed, so it cannot be read by offsets; unpack it, or read it with ReadFiles", file.Path)
		}
		splits[i] = Split{file.Path, 0, file.Size, file.Size, !splittable(codec, kind)}
	}
	return splits, nil
}

// splittable tells whether a file can be read from the middle. In compressed data neither an offset
// nor the state of quotes can be known there, which leaves only lines.
func splittable(codec *compress.Codec, kind Kind) bool {
	return codec == nil && kind != Streams || codec == compress.Bzip2 && kind == Lines
}

// Cut cuts each split by itself, and keeps input order. A sequential one stays whole.
func Cut(wholes []Split, sizeOf func(Split) int64) ([]Split, error) {
	var splits []Split
	for _, rest := range wholes {
		if size := sizeOf(rest); !rest.Sequential {
			if int64(len(splits))+rest.Length/size > MaxSplits {
				return nil, fmt.Errorf("splits of %d bytes would make more than %d maps; raise mapreduce.input.fileinputformat.split.minsize", size, MaxSplits)
			}
			for ; float64(rest.Length)/float64(size) > slop; rest.Start, rest.Length = rest.Start+size, rest.Length-size {
				splits = append(splits, Split{rest.Path, rest.Start, size, rest.FileSize, false})
			}
		}
		splits = append(splits, rest)
	}
	return splits, nil
}

// Weight is the work of reading splits, in bytes.
func Weight(splits []Split) int64 { return Length(splits) + int64(len(splits))*openCost }

// Pack joins neighbours into runs that weigh about size. Since it joins only neighbours, the runs are
// still in input order.
func Pack(splits []Split, size int64) (packs [][]Split) {
	first, weight := 0, int64(0)
	for i := range splits {
		next := Weight(splits[i : i+1])
		if i > first && (weight >= size || float64(weight+next) > float64(size)*slop) {
			packs, first, weight = append(packs, splits[first:i]), i, 0
		}
		weight += next
	}
	if first < len(splits) {
		packs = append(packs, splits[first:])
	}
	return packs
}

// SplitRows shares the numbers from 0 to rows-1 among the maps.
func SplitRows(rows int64, maps int) []Split {
	splits := make([]Split, maps)
	start := int64(0)
	for i := range splits {
		hi, lo := bits.Mul64(uint64(rows), uint64(i+1))
		end, remainder := bits.Div64(hi, lo, uint64(maps))
		end += min(remainder, 1) // rounded up, as TeraGen does
		splits[i] = Split{Start: start, Length: int64(end) - start}
		start = int64(end)
	}
	return splits
}
