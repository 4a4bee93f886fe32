package format

import (
	"fmt"
	"math"

	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/storage"
)

// CutByLines reads the files, and cuts them after every n lines. An empty file gives no split.
func CutByLines(store storage.Store, wholes []Split, n int) (splits []Split, err error) {
	for _, whole := range wholes {
		if codec, _ := compress.Of(whole.Path); codec != nil {
			return nil, fmt.Errorf("%s is compressed, so it cannot be cut by lines; unpack it", whole.Path)
		}
		in, err := Open(store, whole, Layout{MaxRecord: math.MaxInt32})
		if err != nil {
			return nil, err
		}
		// A split owns the line that starts at its end, so each is cut one byte before a line.
		rest, lines := whole, 0
		for offset, _, ok := in.Next(); ok && len(splits) <= MaxSplits; offset, _, ok = in.Next() {
			// No split can have a blank first line alone: the next would start at 0 too, and repeat it.
			if lines++; lines > n && offset > 1 {
				head := rest
				head.Length = offset - 1 - rest.Start
				splits, rest.Start, rest.Length, lines = append(splits, head), head.End(), rest.Length-head.Length, 1
			}
		}
		if in.Close(); in.Err() != nil {
			return nil, in.Err()
		}
		if len(splits) > MaxSplits {
			return nil, fmt.Errorf("%d lines to a map would make more than %d maps; raise mapreduce.input.lineinputformat.linespermap", n, MaxSplits)
		}
		if lines > 0 {
			rest.Length = max(min(rest.Length, rest.FileSize-1-rest.Start), 0) // as long as Hadoop's, which sets the maps' order
			splits = append(splits, rest)
		}
	}
	return splits, nil
}
