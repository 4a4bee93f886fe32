package sched

import (
	"cmp"
	"math"
	"slices"

	"github.com/rackfold/rackfold/internal/ids"
)

// starvedHeartbeats is how long maps go without room before reducers must give up theirs.
const starvedHeartbeats = 5

func (j *job) mapsBeforeReducers() int {
	return int(math.Ceil(j.SlowStart*float64(j.phases[ids.Map].Tasks) - 1e-9)) // the slack keeps 0.07 of 100 from being 8
}

func (j *job) waitingMaps() int {
	maps := &j.phases[ids.Map]
	return int(maps.pending.length) + len(maps.stragglers)
}

// wantsEarlyReducer reports whether one more may copy while maps still wait, in step with those that have finished.
func (j *job) wantsEarlyReducer() bool {
	maps, after := &j.phases[ids.Map], len(j.phases[ids.Reduce].running)+1
	share := min(j.RampUp, float64(maps.finished)/float64(maps.Tasks))
	if j.RampToOutput && j.mapSeconds > 0 {
		share = min(share, j.mapOutput*assumedCost[RackLocal]/j.mapSeconds)
	}
	return float64(after) <= share*float64(len(maps.running)+after)
}

// placeEarlyReducers spreads them evenly over hosts and racks. A host that has maps of its own keeps at
// least half its workers for them.
func (s *Scheduler) placeEarlyReducers(j *job) {
	if j.waitingMaps() == 0 || !j.wantsEarlyReducer() {
		return
	}
	s.placeAnywhere(j, ids.Reduce, func(h *host) bool {
		after := len(j.phases[ids.Reduce].running) + 1
		here := j.near.on(h.id)
		even := int(here.reducing)*s.live < after && int(*element(&j.reducingIn, h.rack))*s.live < after**element(&s.liveIn, h.rack)
		return j.wantsEarlyReducer() && even && (here.length == 0 || here.reducing < here.running)
	})
}

// preempt kills reducers above their share, the least advanced first, for maps that have found no room.
func (s *Scheduler) preempt(j *job) {
	maps, reducers := &j.phases[ids.Map], &j.phases[ids.Reduce]
	if j.waitingMaps() == 0 || len(reducers.running) == 0 || s.now-j.servedAt < starvedHeartbeats*s.heartbeat {
		return
	}
	running := len(j.phases[ids.Sample].running) + len(maps.running) + len(reducers.running)
	if j.workers > running { // room is about to come free
		return
	}
	excess := min(len(reducers.running)-int(min(j.RampUp*float64(running), float64(running-1))), j.waitingMaps())
	if excess <= 0 {
		return
	}
	victims := slices.SortedFunc(slices.Values(reducers.running), func(a, b *attempt) int {
		return cmp.Or(cmp.Compare(a.share, b.share), b.number-a.number)
	})
	for _, a := range victims[:excess] {
		s.killOne(a, Preempted)
	}
	j.servedAt = s.now
}
