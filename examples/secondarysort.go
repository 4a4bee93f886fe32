package examples

import (
	"errors"
	"strconv"

	"github.com/rackfold/rackfold"
)

// SecondarySort reads lines that start with a key and a whole number, such as a page and a time. It
// writes the key, the number's rank among the key's, and the number, in that order. No key's numbers
// are ever in memory together.
func SecondarySort(p *rackfold.Plan, a Paths) {
	numbers := rackfold.Map(p.Lines(a.In), keyAndNumber)
	rackfold.ReduceSorted("secondarysort", numbers, func(n int64) int64 { return n }, rank).WriteText(a.Out)
}

func keyAndNumber(_ int64, line string, out *rackfold.Emitter[string, int64]) error {
	var key string
	for word := range rackfold.Words(line) {
		if key == "" {
			key = word
			continue
		}
		n, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return out.BadRecord(err)
		}
		out.Emit(key, n)
		return nil
	}
	if key != "" {
		return out.BadRecord(errors.New("no number follows the key"))
	}
	return nil
}

type ranked struct{ Rank, Number int64 }

func rank(key string, numbers *rackfold.Values[int64], out *rackfold.Emitter[string, ranked]) error {
	var rank int64
	for n := range numbers.All() {
		rank++
		out.Emit(key, ranked{rank, n})
	}
	return nil
}
