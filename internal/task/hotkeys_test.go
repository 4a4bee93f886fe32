package task

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/rackfold/rackfold/internal/record/run"
)

func TestHotKeysAreTheLargestGroups(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.Int64Range(1, 3000), 1, 40).Draw(t, "sizes")
		var hot hotKeys
		var records int64
		for group, size := range sizes {
			for range size {
				if records++; records%run.RecordsPerSample == 0 {
					hot.sample(int64(group+1), func() string { return strconv.Itoa(group) })
				}
			}
		}
		found, ranked := hot.settle(), slices.Sorted(slices.Values(sizes))
		slices.Reverse(ranked)
		for rank, want := range ranked[:min(len(ranked), hotKeysKept)] {
			if want < 2*run.RecordsPerSample {
				break
			}
			if rank >= len(found) {
				t.Fatalf("got %v, which lacks the group of %d", found, want)
			}
			group, _ := strconv.Atoi(found[rank].Key)
			for _, size := range []int64{want, sizes[group]} {
				if off := found[rank].Records - size; max(off, -off) >= run.RecordsPerSample {
					t.Fatalf("got %v at rank %d, want about %d", found[rank], rank, size)
				}
			}
		}
	})
}
