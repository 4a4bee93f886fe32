package examples

import (
	"errors"
	"time"

	"github.com/rackfold/rackfold"
)

// hit is a line such as {"time":"2026-03-01T12:00:00Z","page":"/home","ms":41}.
type hit struct {
	Time time.Time `json:"time"`
	Page string    `json:"page"`
	MS   *float64  `json:"ms"`
}

type pageDay struct {
	Page string `json:"page"`
	Day  string `json:"day"`
}

// latency is one response time of a page on one day, and bar is how often it occurred.
type (
	latency struct {
		Of pageDay
		MS float64
	}
	bar struct {
		MS   float64
		Hits int
	}
)

type percentiles struct {
	Hits int     `json:"hits"`
	P50  float64 `json:"p50"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
}

// LogStats finds exact percentiles of each page's response time on each day, in UTC. The first step
// shrinks the logs to histograms, and the second walks each in order.
func LogStats(p *rackfold.Plan, a Paths) {
	counts := rackfold.Map(rackfold.JSONLines[hit](p, a.In), byLatency).Fold("histogram", rackfold.Sum)
	bars := rackfold.Map(counts, func(l latency, hits int, out *rackfold.Emitter[pageDay, bar]) error {
		out.Emit(l.Of, bar{l.MS, hits})
		return nil
	})
	rackfold.ReduceSorted("percentiles", bars, func(b bar) float64 { return b.MS }, findPercentiles).WriteJSON(a.Out)
}

func byLatency(_ int64, h hit, out *rackfold.Emitter[latency, int]) error {
	if h.Time.IsZero() || h.Page == "" || h.MS == nil {
		return out.BadRecord(errors.New(`it needs "time", "page" and "ms"`))
	}
	out.Emit(latency{pageDay{h.Page, h.Time.UTC().Format(time.DateOnly)}, *h.MS}, 1)
	return nil
}

func findPercentiles(of pageDay, bars *rackfold.Values[bar], out *rackfold.Emitter[pageDay, percentiles]) error {
	var running []bar // each with the hits up to it
	hits := 0
	for b := range bars.All() {
		hits += b.Hits
		running = append(running, bar{b.MS, hits})
	}
	// The least time that at least this percentage of the hits are within.
	at := func(percent int) float64 {
		for running[0].Hits*100 < hits*percent {
			running = running[1:]
		}
		return running[0].MS
	}
	out.Emit(of, percentiles{hits, at(50), at(95), at(99)})
	return nil
}
