package replay

import (
	"testing"

	"pgregory.net/rapid"
)

func TestNarrowFindsTheRecordsThatFailTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64Range(1, 1<<20).Draw(t, "records")
		first := rapid.Int64Range(0, n-1).Draw(t, "first")
		last := rapid.Int64Range(first, n-1).Draw(t, "last")
		runs := 0
		from, to := narrow(n, func(from, to int64) bool {
			runs++
			return from <= first && last < to
		})
		if from != first || to != last+1 || runs > 42 {
			t.Fatalf("got %d to %d in %d runs", from, to, runs)
		}
	})
}
