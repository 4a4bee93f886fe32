package partition_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rackfold/rackfold/internal/record/partition"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

func TestRangesCountTheCutsNotAbove(t *testing.T) {
	records.Seeds(t, 200, func(t *testing.T, random *rand.Rand) {
		pairs := records.Random(random, 300)
		var cuts [][]byte
		for _, pair := range records.Sorted(pairs[:random.IntN(40)]) {
			cuts = append(cuts, []byte(pair.Key))
		}
		find := partition.Ranges(cuts)
		for _, pair := range append(pairs, records.Pair{}, records.Pair{Key: "\xff\xff\xff\xff\xff\xff\xff\xff\xff"}) {
			want := 0
			for want < len(cuts) && string(cuts[want]) <= pair.Key {
				want++
			}
			if got := find([]byte(pair.Key)); got != want {
				t.Fatalf("key %q went to %d, want %d", pair.Key, got, want)
			}
		}
	})
}

func TestPartitionsAreEven(t *testing.T) {
	const keys, parts = 70_000, 7
	sample := partition.NewSample(8 << 20)
	for i := range keys {
		sample.Add(fmt.Appendf(nil, "key%06d", i))
	}
	for name, find := range map[string]partition.Func{"hash": partition.Hash(parts), "ranges": partition.Ranges(sample.Cuts(parts))} {
		sizes := make([]int, parts)
		for i := range keys {
			sizes[find(fmt.Appendf(nil, "key%06d", i))]++
		}
		if slices.Min(sizes) < 9000 || slices.Max(sizes) > 11_000 {
			t.Errorf("%s gave %v", name, sizes)
		}
	}
}
