package coordinator

import (
	"time"

	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
)

// slotMB is the memory of one of Hadoop's slots, in which SLOTS_MILLIS counts.
const slotMB = 1024

// count leaves out the sample, so that a job's counters are those that it would have on Hadoop.
func (j *runningJob) count(twins counters.ByKind, kind ids.Kind, n int64) {
	if kind != ids.Sample {
		j.counters.Add(twins.Of(kind), n)
	}
}

func (j *runningJob) countTime(kind ids.Kind, elapsed time.Duration) {
	millis, shape := elapsed.Milliseconds(), j.phases[kind].Shape
	j.count(counters.Millis, kind, millis)
	j.count(counters.SlotMillis, kind, millis*int64((shape.MemoryMB+slotMB-1)/slotMB))
	j.count(counters.VcoreMillis, kind, millis*int64(shape.Vcores))
	j.count(counters.MBMillis, kind, millis*int64(shape.MemoryMB))
}

func (j *runningJob) countLoss(kind ids.Kind, outcome sched.Outcome) {
	if outcome == sched.Failure {
		j.count(counters.Failed, kind, 1)
	} else {
		j.count(counters.Killed, kind, 1)
	}
}

// keepShuffleErrors counts them even for an attempt that did not succeed, since they may be why.
func (j *runningJob) keepShuffleErrors(attempt counters.Set) {
	if causes := attempt[counters.ShuffleErrors]; causes != nil {
		j.counters.Merge(counters.Set{counters.ShuffleErrors: causes})
		j.counters.Add(counters.FailedShuffles, attempt.Get(counters.FailedShuffles))
	}
}

// totals counts each task once, by its result.
func (j *runningJob) totals() counters.Set {
	totals := counters.Set{}
	totals.Merge(j.counters)
	for _, kind := range []ids.Kind{ids.Map, ids.Reduce} {
		for _, report := range j.results[kind] {
			if report != nil {
				totals.Merge(report.Counters)
			}
		}
	}
	return totals
}
