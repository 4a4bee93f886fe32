package sched

import (
	"slices"

	"github.com/rackfold/rackfold/internal/ids"
)

// place starts all that can start. Older jobs go first, maps before reducers, and copies last.
func (s *Scheduler) place() {
	if s.reconsider {
		s.pruneOpen()
		for _, h := range s.open {
			s.noteChange(h)
		}
	}
	for _, h := range s.changed {
		if h.newOffer = s.now >= h.nextOffer; h.newOffer {
			h.nextOffer = s.now + max(s.heartbeat, defaultHeartbeat/10)
		}
	}
	for _, j := range s.jobs {
		s.placeAnywhere(j, ids.Sample, func(*host) bool { return true })
	}
	for _, j := range s.jobs {
		s.placeEarlyReducers(j)
		s.placeMaps(j)
	}
	for _, j := range s.jobs {
		s.placeCopies(j, ids.Map)
	}
	for _, j := range s.jobs {
		if j.waitingMaps() == 0 {
			s.placeAnywhere(j, ids.Reduce, func(*host) bool { return true })
		}
	}
	for _, j := range s.jobs {
		s.placeCopies(j, ids.Reduce)
	}
	for _, h := range s.changed {
		if h.changed, h.reserved = false, false; h.shared {
			h.free, h.only = Resources{}, Resources{}
		}
	}
	s.changed, s.reconsider = s.changed[:0], false
}

func (j *job) mayStart(kind ids.Kind) bool {
	maps := &j.phases[ids.Map]
	switch {
	case j.aborting || j.phases[kind].pending.length == 0:
		return false
	case kind == ids.Reduce:
		return j.settled(ids.Sample) && maps.finished+maps.dropped >= j.mapsBeforeReducers()
	default:
		return kind == ids.Sample || j.settled(ids.Sample)
	}
}

// usable returns the hosts of this step that have room for a phase's task.
func (s *Scheduler) usable(j *job, p *phase) (hosts []*host) {
	for _, h := range s.changed {
		if !h.reserved && h.room(p.Shape) > 0 && !s.avoids(j, p, h) {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

func (s *Scheduler) avoids(j *job, p *phase, h *host) bool {
	return len(j.avoided) > 0 && j.avoided[h.id] && !s.stalled(p)
}

// reserve keeps small tasks from starving one that needs more room than has come free.
func (s *Scheduler) reserve(j *job, p *phase, tasks int) {
	for _, h := range s.changed {
		if tasks > 0 && !h.reserved && h.room(p.Shape) == 0 && !s.avoids(j, p, h) {
			s.makeRoom(h, p.Shape)
			tasks--
		}
	}
}

// deal offers one slot of each host in turn, so that few tasks spread over many hosts, until none is taken.
func deal(hosts []*host, take func(*host) bool) {
	for hosts = slices.Clone(hosts); len(hosts) > 0; {
		hosts = slices.DeleteFunc(hosts, func(h *host) bool { return !take(h) })
	}
}

func (s *Scheduler) placeAnywhere(j *job, kind ids.Kind, allowed func(*host) bool) {
	if !j.mayStart(kind) {
		return
	}
	p := &j.phases[kind]
	deal(s.usable(j, p), func(h *host) bool {
		return allowed(h) && s.startNext(j, kind, &p.pending, h)
	})
	if kind != ids.Reduce || j.waitingMaps() == 0 {
		s.reserve(j, p, int(p.pending.length))
	}
}

// startNext starts a task that prefers no host.
func (s *Scheduler) startNext(j *job, kind ids.Kind, q *queue, h *host) bool {
	p := &j.phases[kind]
	number := s.next(p, q, h)
	if number < 0 || h.room(p.Shape) == 0 {
		return false
	}
	s.dequeue(j, kind, number)
	s.start(j, kind, number, Placement{Host: h.id, Locality: OffSwitch, Reason: Anywhere})
	return true
}

func (s *Scheduler) placeMaps(j *job) {
	if !j.mayStart(ids.Map) {
		return
	}
	p := &j.phases[ids.Map]
	hosts := s.usable(j, p)
	s.placeOnReplicas(j, hosts)
	if j.near.anywhere.length > 0 {
		deal(hosts, func(h *host) bool { return s.startNext(j, ids.Map, &j.near.anywhere, h) })
	}
	// A host that has room now holds no pending map's input, unless that map shuns it.
	hosts = slices.DeleteFunc(hosts, func(h *host) bool {
		full := h.room(p.Shape) == 0
		if full {
			j.servedAt = s.now
		}
		return full || s.next(p, &p.pending, h) < 0
	})
	if len(hosts) > 0 {
		j.servedAt = s.now
		s.noteMisses(j, hosts)
		deal(hosts, func(h *host) bool { return s.startRemote(j, j.near.in(h.rack), h) })
		deal(hosts, func(h *host) bool { return s.startRemote(j, &p.pending, h) })
	}
	s.reserve(j, p, int(p.pending.length))
}

// startRemote starts a map away from its input, if the job's policy has waited enough.
func (s *Scheduler) startRemote(j *job, q *queue, h *host) bool {
	if h.room(j.phases[ids.Map].Shape) == 0 {
		return false
	}
	number := s.choose(j, q, h)
	if number < 0 {
		return false
	}
	at := Placement{Host: h.id, Locality: s.locality(j.Inputs[number], h), Waited: s.now - j.wait.since, Missed: j.wait.missed}
	if !s.mayLeave(j, number, &at) {
		return false
	}
	s.dequeue(j, ids.Map, number)
	s.start(j, ids.Map, number, at)
	return true
}

func (s *Scheduler) locality(input Input, h *host) Locality {
	switch {
	case slices.Contains(input.Hosts, h.id):
		return NodeLocal
	case s.inRack(input.Hosts, h.rack):
		return RackLocal
	default:
		return OffSwitch
	}
}
