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

func TestHotPartsNeedNotFollowEachOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sketch hotParts
		others := rapid.SliceOfN(rapid.IntRange(0, 500), 40, 400).Draw(t, "others")
		for _, other := range others {
			for _, part := range []string{"hot", strconv.Itoa(other), "hot"} {
				sketch.sample([]byte(part))
			}
		}
		got := sketch.largest()[0]
		if short := 2*len(others) - int(got.Records/run.RecordsPerSample); got.Key != `"hot"` || short < 0 || short > len(others)/len(sketch) {
			t.Fatalf("got %v, of %d samples", got, 2*len(others))
		}
	})
}

// repeating is a Source of groups of one size.
type repeating struct {
	record   run.Record
	at, size int
}

func (r *repeating) Err() error { return nil }

func (r *repeating) Next() *run.Record {
	if r.record.Code = run.Repeat; r.at == 0 {
		r.record.Code, r.at = run.CodeAfter(r.record.Key, 0), r.size
	}
	r.at--
	return &r.record
}

// BenchmarkHotKeys times one record of a reducer that does nothing, without and with the sampling.
func BenchmarkHotKeys(b *testing.B) {
	for _, name := range []string{"without", "with"} {
		b.Run(name, func(b *testing.B) {
			var hot hotKeys
			a := &Attempt{Groups: run.NewGroups(&repeating{record: run.Record{Key: []byte("key")}, size: 300})}
			if name == "with" {
				a.Groups.OnSample = func(record *run.Record) { hot.sample(a.Groups.Keys, func() string { return a.nameKey(record) }) }
			}
			for b.Loop() {
				if _, ok := a.Groups.NextValue(); !ok {
					a.Groups.NextKey()
				}
			}
		})
	}
}
