package format_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/format"
)

func TestCutByLinesGivesEachSplitItsLines(t *testing.T) {
	random, layout := rand.New(rand.NewPCG(1, 2)), format.Layout{MaxRecord: 100}
	for range 2000 {
		data, n := pick(random, random.IntN(2), bom)+pick(random, random.IntN(12), "a", "bc", "\n", "\r\n", "\r"), 1+random.IntN(3)
		store, size := memoryStore{data: data}, int64(len(data))
		splits, err := format.CutByLines(store, []format.Split{{Path: "in", Length: size, FileSize: size}}, n)
		if err != nil {
			t.Fatal(err)
		}
		rest, _ := plainLines(data, layout)
		for i, split := range splits {
			in, err := format.Open(store, split, layout)
			if err != nil {
				t.Fatal(err)
			}
			var got []line
			for offset, text, ok := in.Next(); ok; offset, text, ok = in.Next() {
				got = append(got, line{offset, string(text)})
			}
			in.Close()
			count := n
			if i == 0 && n == 1 && len(rest) > 1 && rest[1].offset == 1 { // a blank first line goes with the second
				count++
			}
			want := rest[:min(count, len(rest))]
			if rest = rest[len(want):]; len(want) == 0 || !slices.Equal(got, want) {
				t.Fatalf("%q by %d: split %d has %v, want %v", data, n, i, got, want)
			}
		}
		if len(rest) > 0 {
			t.Fatalf("%q by %d: no split has %v", data, n, rest)
		}
	}
}

func TestCutByLinesRefusesACompressedFile(t *testing.T) {
	if _, err := format.CutByLines(memoryStore{}, []format.Split{{Path: "in.gz"}}, 1); err == nil || !strings.Contains(err.Error(), "in.gz is compressed") {
		t.Errorf("got %v", err)
	}
}
