package combine_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/combine"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

// affine maps compose associatively but not commutatively, so any change of order shows.
type affine struct{ scale, shift uint64 }

func compose(a, b affine) affine { return affine{a.scale * b.scale, a.shift*b.scale + b.shift} }

func foldInto(folded map[string]affine, key string, value affine) {
	if before, ok := folded[key]; ok {
		value = compose(before, value)
	}
	folded[key] = value
}

func fold(t *testing.T, maxBytes int, keys func(yield func(string))) combine.Stats {
	t.Helper()
	got, want, passed := map[string]affine{}, map[string]affine{}, 0
	table, err := combine.NewTable(maxBytes, compose, func(key []byte, value affine) {
		passed++
		foldInto(got, string(key), value)
	})
	if err != nil {
		t.Fatal(err)
	}
	defer table.Free()
	add, added := table.Adder(), uint64(0)
	keys(func(key string) {
		added++
		add(key, affine{2*added + 1, added * added})
		foldInto(want, key, affine{2*added + 1, added * added})
	})
	stats := table.Finish()
	if !maps.Equal(got, want) {
		t.Fatalf("got %d keys, want %d, or their values differ", len(got), len(want))
	}
	if stats.In+stats.Bypassed != int64(added) || stats.Out+stats.Bypassed != int64(passed) || !stats.Repeats && passed != len(want) {
		t.Fatalf("%+v, but %d records went in and %d came out, with %d keys", stats, added, passed, len(want))
	}
	return stats
}

func TestTableFoldsInOrder(t *testing.T) {
	records.Seeds(t, 40, func(t *testing.T, random *rand.Rand) {
		pairs, vocabulary := records.Random(random, 200+random.IntN(20_000)), 1+random.IntN(20_000)
		fold(t, 1<<random.IntN(24), func(yield func(string)) {
			for _, pair := range pairs {
				yield(pair.Key)
				yield(fmt.Sprint(random.IntN(vocabulary)))
				yield(strings.Repeat("\x00", random.IntN(20)*random.IntN(40)))
			}
		})
	})
}

func TestTableIsBypassedWhenHitsAreRare(t *testing.T) {
	stats := fold(t, 64<<10, func(yield func(string)) {
		for i := range 100_000 {
			yield(fmt.Sprint(i))
		}
	})
	if stats.Bypassed < 80_000 {
		t.Fatalf("got %+v", stats)
	}
}

func TestDefaultSizeHoldsTwoMillionKeys(t *testing.T) {
	table, err := combine.NewTable(150<<20, func(a, b int) int { return a + b }, func([]byte, int) {})
	if err != nil {
		t.Fatal(err)
	}
	defer table.Free()
	add := table.Adder()
	for i := range 2_000_000 {
		add(string([]byte{byte(i), byte(i >> 8), byte(i >> 16)}), 1)
	}
	if stats := table.Finish(); stats.Repeats || stats.Out != 2_000_000 {
		t.Fatalf("got %+v", stats)
	}
}
