package merge_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rackfold/rackfold/internal/record/merge"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

func TestMergeIsAStableSort(t *testing.T) {
	records.Seeds(t, 300, func(t *testing.T, random *rand.Rand) {
		all := records.Random(random, random.IntN(1+random.IntN(2000)))
		var sources []run.Source
		for rest := all; len(rest) > 0; {
			n := random.IntN(min(len(rest), 1+len(all)/4) + 1)
			sources, rest = append(sources, records.Source(records.Sorted(rest[:n]))), rest[n:]
		}
		records.Equal(t, records.Drain(t, merge.Sources(sources...)), records.Sorted(all))
	})
}

type failing struct{ run.Source }

var errBroken = errors.New("broken")

func (failing) Err() error { return errBroken }

func TestAFailedSourceEndsTheMerge(t *testing.T) {
	for _, before := range [][]records.Pair{nil, {{Key: "a"}}} {
		merged := merge.Sources(records.Source([]records.Pair{{Key: "b"}}), failing{records.Source(before)})
		n := 0
		for merged.Next() != nil {
			n++
		}
		if n != len(before) || !errors.Is(merged.Err(), errBroken) || merged.Next() != nil {
			t.Errorf("got %d records and %v", n, merged.Err())
		}
	}
}

func TestPassesStayWithinLimits(t *testing.T) {
	records.Seeds(t, 200, func(t *testing.T, random *rand.Rand) {
		limits := merge.Limits{FanIn: 2 + random.IntN(12), Memory: 10 + random.Int64N(200)}
		runs := make([]merge.Cost, random.IntN(100))
		for i := range runs {
			runs[i] = merge.Cost{Bytes: random.Int64N(1000), Footprint: random.Int64N(1 + random.Int64N(60))}
		}
		check := func(runs []merge.Cost) (merged merge.Cost) {
			var footprint int64
			for _, r := range runs {
				footprint += r.Footprint
				merged = merge.Cost{Bytes: merged.Bytes + r.Bytes, Footprint: max(merged.Footprint, r.Footprint)}
			}
			if len(runs) > limits.FanIn || len(runs) > 2 && footprint > limits.Memory {
				t.Fatalf("a merge of %v passes %+v", runs, limits)
			}
			return merged
		}
		for lo, hi := limits.NextPass(runs); lo < hi; lo, hi = limits.NextPass(runs) {
			if hi-lo < 2 {
				t.Fatalf("a pass of one run, among %v", runs)
			}
			runs = slices.Replace(runs, lo, hi, check(runs[lo:hi]))
		}
		check(runs)
	})
}

func TestFirstPassIsNarrowAndCheap(t *testing.T) {
	runs := slices.Repeat([]merge.Cost{{Bytes: 100}}, 12)
	runs[4].Bytes, runs[5].Bytes, runs[6].Bytes = 1, 1, 1
	if lo, hi := (merge.Limits{FanIn: 10, Memory: 1}).NextPass(runs); lo != 4 || hi != 7 {
		t.Fatalf("got %d to %d, want 4 to 7", lo, hi)
	}
}
