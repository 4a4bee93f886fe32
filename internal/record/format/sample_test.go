package format_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

// randomFiles are in order of their paths. Some are empty, and some sequential.
func randomFiles(random *rand.Rand) (files []format.Split) {
	largest := int64(10_000) << random.IntN(24)
	for i := range 1 + random.IntN(300) {
		size := min(random.Int64N(10), 1) * random.Int64N(largest)
		files = append(files, format.Split{Path: fmt.Sprintf("/%03d", i), Length: size, FileSize: size, Sequential: random.IntN(3) == 0})
	}
	return files
}

func TestPacksKeepOrderAndSize(t *testing.T) {
	records.Seeds(t, 50, func(t *testing.T, random *rand.Rand) {
		files := randomFiles(random)
		size := 1 + random.Int64N(format.Weight(files)/3)
		packs := format.Pack(files, size)
		if !slices.Equal(slices.Concat(packs...), files) {
			t.Fatal("the packs are not the files")
		}
		for i, pack := range packs {
			if len(pack) == 0 || len(pack) > 1 && format.Weight(pack) > size*11/10 || i > 0 && format.Weight(packs[i-1])+format.Weight(pack) <= size {
				t.Fatalf("pack %d has %d files that weigh %d, for a size of %d", i, len(pack), format.Weight(pack), size)
			}
		}
	})
}

func TestATrialIsItsShareSpreadEvenly(t *testing.T) {
	records.Seeds(t, 100, func(t *testing.T, random *rand.Rand) {
		files, share := randomFiles(random), []float64{0.01, 0.3, 0.999, 1}[random.IntN(4)]
		windows := format.Trial(files, share)
		for i, w := range windows {
			overlaps := i > 0 && (w.Path < windows[i-1].Path || w.Path == windows[i-1].Path && w.Start < windows[i-1].End())
			if overlaps || w.Start < 0 || w.Length < 0 || w.End() > w.FileSize || w.Sequential && w.Start > 0 {
				t.Fatalf("window %d is %+v", i, w)
			}
		}
		// Each run of files from the first has its share, give or take a window and rounding.
		slack := share*float64(format.Length(files))/50 + 100
		for n := len(files); n > 0; n /= 2 {
			within := slices.DeleteFunc(slices.Clone(windows), func(w format.Split) bool { return w.Path > files[n-1].Path })
			if got, want := float64(format.Length(within)), share*float64(format.Length(files[:n])); math.Abs(got-want) > slack {
				t.Fatalf("%v of %d files: got %v bytes, want %v", share, n, got, want)
			}
		}
	})
}
