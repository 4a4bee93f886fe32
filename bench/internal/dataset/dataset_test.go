package dataset

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const sampleSize = 500_000

func sample(t *testing.T, shape Shape, seed uint64) string {
	t.Helper()
	var text strings.Builder
	if err := shape.Write(t.Context(), &text, seed, sampleSize); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestShapes(t *testing.T) {
	for name, tc := range map[string]struct {
		shape Shape
		line  string
		// The commonest first field's share of the lines: for Zipf, 1 / sum(rank^-s).
		minShare, maxShare float64
	}{
		"words":  {Words, `^[a-z]{3,10}( [a-z]{3,10}){5,16}\n$`, 0.095, 0.12},
		"lines":  {Lines, `^[!-~]{10}\t[!-~]{88}\n$`, 0, 0.0003},
		"logs":   {Logs, `^https://www\.example\.com/pages/\w+\t\d{10}\t\d+\n$`, 0.06, 0.085},
		"users":  {Users, `^\w+\t[a-z]+ [a-z]+\t[A-Z]{2}\t[a-z.]+@example\.org\t[a-z]+\n$`, 0, 0.0003},
		"visits": {Visits(sampleSize), `^\w+\t\d{10}\thttps://\S+\n$`, 0, 0.002},
	} {
		t.Run(name, func(t *testing.T) {
			text := sample(t, tc.shape, 1)
			if sample(t, tc.shape, 1) != text {
				t.Error("one seed gave two texts")
			}
			if sample(t, tc.shape, 2) == text {
				t.Error("two seeds gave one text")
			}
			if len(text) < sampleSize || len(text) > sampleSize+200 {
				t.Errorf("got %d bytes, want %d to within a line", len(text), sampleSize)
			}
			pattern := regexp.MustCompile(tc.line)
			counts := map[string]float64{}
			for line := range strings.Lines(text) {
				if !pattern.MatchString(line) {
					t.Fatalf("line %q does not match %s", line, pattern)
				}
				counts[strings.Fields(line)[0]]++
			}
			share := slices.Max(slices.Collect(maps.Values(counts))) / float64(strings.Count(text, "\n"))
			if share < tc.minShare || share > tc.maxShare {
				t.Errorf("the commonest key has a share of %v, want %v to %v", share, tc.minShare, tc.maxShare)
			}
		})
	}
}

func TestVocabularyIsDistinctAndStartsShort(t *testing.T) {
	const size = 50_000
	words := vocabulary(rand.New(rand.NewPCG(1, 0)), size)
	if common, rare := strings.Join(words[:100], ""), strings.Join(words[size-100:], ""); len(common) >= len(rare) {
		t.Errorf("100 common words have %d letters, 100 rare ones %d", len(common), len(rare))
	}
	slices.Sort(words)
	if got := len(slices.Compact(words)); got != size {
		t.Errorf("got %d distinct words, want %d", got, size)
	}
}
