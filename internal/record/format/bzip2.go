package format

import (
	"math"
	"strings"

	"github.com/rackfold/rackfold/internal/record/compress"
)

// openBzip2Lines reads a part of a bzip2 file. What lies before the part is not expanded, so offsets
// count expanded bytes from the split's start, and are true only in the first split.
func (in *Input) openBzip2Lines(split Split, layout Layout, skipped *int64) (*lines, error) {
	if overlapsItself(layout.Delimiter) {
		// Which occurrences count depends on all that came before, so the first split reads everything.
		if split.Start > 0 {
			return &lines{window: window{limit: -1}}, nil
		}
		split.Length = split.FileSize
		return in.openLines(split, layout, skipped)
	}
	// A delimiter that straddles the start cannot be seen, so it is left to the split before.
	start := split.Start + int64(max(len(layout.Delimiter)-1, 0))
	expanded := compress.NewBzip2Range(in, split.FileSize, split.Start, split.End())
	w := &window{path: split.Path, codec: in.codec.Name, src: expanded, base: split.Start, limit: math.MaxInt64}
	w.rescale = func(int64) int64 {
		if length, known := expanded.Length(); known {
			return start + length
		}
		return math.MaxInt64
	}
	if split.Start == 0 {
		return newLines(w, 0, layout, nil, skipped)
	}
	return newLines(w, start, layout, nil, skipped)
}

func overlapsItself(delimiter string) bool {
	for i := 1; i < len(delimiter); i++ {
		if strings.HasPrefix(delimiter, delimiter[i:]) {
			return true
		}
	}
	return false
}
