package main

import (
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/bench/internal/measure"
)

// took makes up a result whose CPU time and memory grow with each run's seconds.
func took(e *engine, seconds ...int64) result {
	r := result{engine: e}
	for _, s := range seconds {
		wall := time.Duration(s) * time.Second
		r.runs = append(r.runs, measure.Usage{Wall: wall, CPU: 2 * wall, TreeBytes: s * 100 * mib, ProcessBytes: s * 64 * mib})
	}
	return r
}

func TestMedian(t *testing.T) {
	for want, values := range map[float64][]float64{7: {7}, 2: {9, 1, 2}, 3: {9, 2, 1, 4}} {
		if got := median(values); got != want {
			t.Errorf("median(%v) = %v, want %v", values, got, want)
		}
	}
}

func TestFormatComparison(t *testing.T) {
	j := job{name: "sort", input: lines(2 * gb), targets: []target{timesFastestPeer(2), timesPeer(1, gnuEngine)}}
	got := formatComparison(j, 0.5, comparison{rackfold: took(rackfoldEngine, 4, 1, 2), peers: []result{took(gnuEngine, 9), took(duckDBEngine, 3)}})
	const want = `
## sort: 1000 MB of lines

| Side | Median seconds (min to max) | Ratio to Rackfold | CPU seconds | Peak MiB, all processes | Peak MiB, largest process |
|---|--:|--:|--:|--:|--:|
| rackfold | 2.000 (1.000 to 4.000) | 1.00 | 4.00 | 400 | 256 |
| gnu | 9.000 (9.000 to 9.000) | 4.50 | 18.00 | 900 | 576 |
| duckdb | 3.000 (3.000 to 3.000) | 1.50 | 6.00 | 300 | 192 |

Target, at least 2 times as fast as the fastest peer that ran: **missed**, at 1.50 times duckdb.

Target, at least as fast as gnu: **met**, at 4.50 times gnu.
`
	if got != want {
		t.Errorf("got:%s\nwant:%s", got, want)
	}
}

func TestTargets(t *testing.T) {
	c := comparison{
		rackfold: took(rackfoldEngine, 1, 2, 4), control: took(rackfoldEngine, 1), ownSeconds: []float64{0.6},
		peers: []result{took(hadoopEngine, 16), took(duckDBEngine, 4)},
	}
	for _, tc := range []struct {
		target target
		want   string
	}{
		{timesFastestPeer(2), "**met**"},
		{timesFastestPeer(3), "**missed**"},
		{timesPeer(8, hadoopEngine), "**met**"},
		{timesPeer(25, hadoopEngine), "**missed**"},
		{timesPeer(2, sparkEngine), "not judged"},
		{noProcessAboveMiB(256), "**met**"},
		{noProcessAboveMiB(255), "**missed**"},
		{timeWithin(2), "**met**"},
		{cpuWithin(1.9), "**missed**"},
		{memoryWithin(3.9), "**missed**, at 4.00"},
		{speedUpOf(0.6), "**missed**, at 0.50"},
		{withinOwnTime(1.25, "its"), "**met**, at 1.25"},
	} {
		if got := tc.target.judge(c); !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s: got %q, want %s", tc.target.goal, got, tc.want)
		}
	}
}
