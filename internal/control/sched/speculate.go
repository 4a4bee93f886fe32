package sched

import (
	"cmp"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

const (
	// minGain keeps a busy moment, or a worker's start, from looking like a straggler.
	minGain = 3 * time.Second
	// slowFactor is how many times its expected time an attempt takes before its host counts as slow.
	slowFactor = 3
)

// course is what is known of how an attempt gets on.
type course struct {
	bytes int64 // of its input; 0 if not known
	share float64
	// Its speed is measured from this time and share.
	from      time.Duration
	fromShare float64
	// movedAt is when its share last grew, and aliveAt when it last did any work.
	movedAt, aliveAt time.Duration
	heard            bool
	left             time.Duration // as last estimated
}

func (c *course) restartClocks(now time.Duration) {
	c.from, c.fromShare, c.movedAt, c.aliveAt = now, c.share, now, now
}

// timeLeft goes by the speed so far. One that stands still is taken to do so for as long again.
func (c *course) timeLeft(now time.Duration) time.Duration {
	still := now - c.movedAt
	if c.share <= c.fromShare {
		return still
	}
	return max(still, seconds((now-c.from).Seconds()*(1-c.share)/(c.share-c.fromShare)))
}

func (s *Scheduler) progress(e Progressed) {
	a := s.running(e.Attempt)
	if a == nil {
		return
	}
	if a.heard, a.aliveAt, a.bytes = true, s.now, max(a.bytes, e.Bytes); e.Share > a.share {
		a.share, a.movedAt = e.Share, s.now
	}
}

// pace sums finished attempts.
type pace struct{ attempts, seconds, bytes float64 }

func (p pace) perByte() float64 { return p.seconds / max(p.bytes, 1) }

// expected estimates a new attempt's time, or returns 0 if none has finished. It never goes below the
// mean, since a small task's time is mostly not its input's.
func (p *phase) expected(bytes int64) time.Duration {
	var all pace
	for _, level := range p.paces {
		all = pace{all.attempts + level.attempts, all.seconds + level.seconds, all.bytes + level.bytes}
	}
	if all.attempts == 0 {
		return 0
	}
	return seconds(max(all.seconds/all.attempts, all.perByte()*float64(bytes), 1e-6))
}

func (s *Scheduler) learnPace(a *attempt) {
	p := a.phase()
	took := (s.now - a.from).Seconds() / max(1-a.fromShare, 0.1)
	expected := p.expected(a.bytes)
	a.worker.host.slow = expected > 0 && seconds(took) > slowFactor*expected+minGain
	level := &p.paces[a.locality]
	*level = pace{level.attempts + 1, level.seconds + took, level.bytes + float64(a.bytes)}
}

// gain is how much sooner than a straggler a copy would finish, beyond what is needed to be worth it.
func (a *attempt) gain() time.Duration {
	return a.left - max(a.phase().expected(a.bytes), a.phase().typical)*3/2 - minGain
}

// findTypical looks at the attempts that run, while they are the most. Those that have finished are then
// only the fastest, and what slows the rest, such as a full uplink, would slow a copy too.
func (p *phase) findTypical(now time.Duration) time.Duration {
	rank := (len(p.running)+p.finished-1)/2 - p.finished
	if rank < 0 {
		return 0
	}
	totals := make([]time.Duration, len(p.running))
	for i, a := range p.running {
		totals[i] = now - a.from + a.timeLeft(now)
	}
	slices.Sort(totals)
	return totals[rank]
}

// findStragglers looks only at a phase that has nothing else to start, and nothing to wait for.
func (s *Scheduler) findStragglers(j *job, kind ids.Kind) {
	p := &j.phases[kind]
	had := j.waitingMaps()
	p.stragglers = p.stragglers[:0]
	if !p.Speculative || p.pending.length > 0 || p.expected(0) == 0 || kind == ids.Reduce && !j.settled(ids.Map) {
		return
	}
	p.typical = p.findTypical(s.now)
	for _, a := range p.running {
		if a.left = a.timeLeft(s.now); a.gain() > 0 && s.now-a.from >= minGain && a.task().attempts[1] == nil {
			p.stragglers, a.worker.host.slow = append(p.stragglers, a), true
		}
	}
	slices.SortStableFunc(p.stragglers, func(a, b *attempt) int { return cmp.Compare(b.gain(), a.gain()) })
	limit := max(10, p.Tasks/100, len(p.running)/10) // Hadoop's
	p.stragglers = p.stragglers[:min(len(p.stragglers), max(limit-p.copies, 0))]
	if had == 0 {
		j.servedAt = s.now
	}
}

// placeCopies gives each straggler the nearest host that is not slow, or another worker if there is one host.
func (s *Scheduler) placeCopies(j *job, kind ids.Kind) {
	p := &j.phases[kind]
	if len(p.stragglers) == 0 {
		return
	}
	hosts := s.usable(j, p)
	p.stragglers = slices.DeleteFunc(p.stragglers, func(a *attempt) bool {
		var input Input
		if kind == ids.Map {
			input = j.Inputs[a.id.Task.Number]
		}
		at := Placement{Locality: Localities, Reason: Straggling, Expected: a.left}
		for _, h := range hosts {
			fit := s.live == 1 || !h.slow && h != a.worker.host && !s.shuns(p, a.task(), h)
			if level := s.locality(input, h); fit && level < at.Locality && h.room(p.Shape) > 0 {
				at.Host, at.Locality = h.id, level
			}
		}
		if at.Locality == Localities || len(input.Hosts) > 0 && j.readCost(at.Locality, input.Bytes) >= a.gain() {
			return false
		}
		s.start(j, kind, a.id.Task.Number, at)
		return true
	})
	if kind == ids.Map && len(hosts) > 0 {
		j.servedAt = s.now
	}
	s.reserve(j, p, len(p.stragglers))
}
