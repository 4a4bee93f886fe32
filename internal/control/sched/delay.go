package sched

import (
	"math"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

// Policy decides how long a job declines room that is away from its input.
type Policy uint8

// The policies. Capacity and Fair follow YARN's schedulers of those names.
const (
	Auto Policy = iota
	None
	Capacity
	Fair
)

// Delay is a policy and its settings.
type Delay struct {
	Policy Policy
	// Capacity goes rack-local after NodeOffers missed offers, and off-switch after RackOffers more.
	// If that is negative, the number follows from the pending maps.
	NodeOffers, RackOffers int
	// Fair goes rack-local after NodeWait, and off-switch after RackWait more.
	NodeWait, RackWait time.Duration
}

const (
	defaultHeartbeat = time.Second
	// maxAutoWait bounds the wait for an input of any size.
	maxAutoWait = time.Minute
)

// assumedCost is the extra seconds for each byte of a remote read, until the job has measured some: that
// of a quarter of a gigabit link within a rack, and of half as much between racks.
var assumedCost = [Localities]float64{RackLocal: 4 / 125e6, OffSwitch: 8 / 125e6}

// wait is a job's one clock for all its pending maps, so that its end lets all of them go.
type wait struct {
	begun         bool
	since, lastAt time.Duration // of the first and the last miss
	missed        int
	// servedSince is set if a map has been node-local since the last miss.
	servedSince bool
}

// noteMisses takes hosts that have room, and none of the pending maps' input.
func (s *Scheduler) noteMisses(j *job, hosts []*host) {
	w := &j.wait
	// A job that has done well for a while has a new problem, and not the old one still.
	if j.Delay.Policy == Auto && w.servedSince && s.now-w.lastAt > idleHeartbeats*max(s.heartbeat, defaultHeartbeat) {
		*w = wait{}
	}
	if !w.begun {
		w.begun, w.since = true, s.now
	}
	w.lastAt, w.servedSince = s.now, false
	for _, h := range hosts {
		if h.newOffer {
			w.missed++
		}
	}
	if j.Asks { // each host would have offered at each heartbeat
		w.missed = max(w.missed, s.live*int((s.now-w.since)/s.heartbeat))
	}
}

// noteLocalStart restarts the wait as YARN's schedulers do, but only at a host's first map. Else one busy
// host could keep all others idle for ever. A cluster may grant a host's room a little at a time, which
// ends when the host is full.
func (j *job) noteLocalStart(h Host, now time.Duration) {
	queue := j.near.on(h)
	if queue.most == 0 || j.Asks && queue.running > queue.most {
		j.wait, j.localAt = wait{}, now
	}
	queue.most, j.wait.servedSince = max(queue.most, queue.running, 1), true
}

// mayLeave reports whether a map may start at a place away from its input, and fills in why.
func (s *Scheduler) mayLeave(j *job, number int, at *Placement) bool {
	d, input := j.Delay, j.Inputs[number]
	if j.phases[ids.Map].tasks[number].failedOn != nil {
		at.Reason = Retry
		return true
	}
	if !slices.ContainsFunc(input.Hosts, func(h Host) bool { return s.hosts[h].live }) && (at.Locality == RackLocal || !s.hasLiveRack(input)) {
		at.Reason = NoReplicaHost
		return true
	}
	switch d.Policy {
	case None:
		at.Reason = NoDelay
		return true
	case Capacity:
		at.Reason = OffersMissed
		return float64(at.Missed) > min(float64(s.live), s.offersToMiss(j, at.Locality))
	case Fair:
		at.Reason = DelayOver
		return at.Waited >= d.NodeWait+time.Duration(at.Locality-RackLocal)*d.RackWait
	default:
	}
	if at.ReadCost = min(j.readCost(at.Locality, input.Bytes), maxAutoWait); j.Asks && j.phases[ids.Map].paces[at.Locality].attempts == 0 {
		at.ReadCost = max(at.ReadCost, answerHeartbeats*s.heartbeat)
	}
	if at.Waited >= at.ReadCost {
		at.Reason = WaitedReadCost
		return true
	}
	at.Reason, at.Expected = Backlog, s.backlog(j, input)
	return at.Expected > at.ReadCost
}

func (s *Scheduler) hasLiveRack(input Input) bool {
	return slices.ContainsFunc(input.Hosts, func(h Host) bool { return *element(&s.liveIn, s.hosts[h].rack) > 0 })
}

func (s *Scheduler) offersToMiss(j *job, level Locality) float64 {
	switch d := j.Delay; {
	case level == RackLocal:
		return float64(d.NodeOffers)
	case d.RackOffers >= 0:
		return float64(d.NodeOffers + d.RackOffers)
	default:
		return float64(j.phases[ids.Map].pending.length) * min(1, float64(j.near.places)/float64(s.live))
	}
}

// readCost estimates how much longer a map takes for reading remotely. The assumed cost weighs as one measurement.
func (j *job) readCost(level Locality, bytes int64) time.Duration {
	paces := &j.phases[ids.Map].paces
	local, remote, perByte := paces[NodeLocal], paces[level], assumedCost[level]
	if local.attempts > 0 && remote.attempts > 0 {
		measured := max(remote.perByte()-local.perByte(), 0)
		perByte = (perByte + measured*remote.attempts) / (1 + remote.attempts)
	}
	return seconds(perByte * float64(bytes))
}

// backlog estimates how long the hosts of an input need to get through their pending maps. It is 0 if
// there is no telling, since a host that we do not use may offer room.
func (s *Scheduler) backlog(j *job, input Input) time.Duration {
	maps := &j.phases[ids.Map]
	local := maps.paces[NodeLocal]
	if local.attempts == 0 && len(maps.running) > 0 { // a map takes at least as long as one has run
		ran := s.now - maps.running[0].started
		if j.Asks { // but not as long as its container took to start
			ran = max(ran-answerHeartbeats*s.heartbeat, 0)
		}
		local.seconds = ran.Seconds()
	}
	soonest := math.Inf(1)
	for _, h := range input.Hosts {
		queue := j.near.on(h)
		if queue.running == 0 {
			return 0
		}
		// The other replicas' hosts take their shares of the queue.
		soonest = min(soonest, float64(queue.length)/float64(len(input.Hosts))/float64(queue.running))
	}
	return seconds(soonest * local.seconds / max(local.attempts, 1))
}

// seconds saturates far below overflow, so that results can be added and doubled.
func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * float64(time.Second)) }
