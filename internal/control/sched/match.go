package sched

import (
	"math"
	"slices"

	"github.com/rackfold/rackfold/internal/ids"
)

// matching is a host's part in the search for node-local places, within one step.
type matching struct {
	room    int
	visited int
	// movable are the pairs, by index, whose map could run here too.
	movable []int
}

type pair struct {
	number int
	host   *host
}

// matcher pairs a job's pending maps with the slots of one step.
type matcher struct {
	*Scheduler
	job   *job
	pairs []pair
	// search marks the hosts that have been visited. A search that fails leaves its marks, since
	// nothing can be gained through those hosts until another succeeds.
	search int
}

// placeOnReplicas starts node-local maps. Under Auto it starts as many as any assignment could.
func (s *Scheduler) placeOnReplicas(j *job, hosts []*host) {
	p, m := &j.phases[ids.Map], matcher{Scheduler: s, job: j, search: 1}
	for _, h := range hosts {
		h.matching = matching{room: h.room(p.Shape), movable: h.movable[:0]}
	}
	deal(hosts, func(h *host) bool {
		if h.matching.room == 0 || p.pending.length == 0 || !m.fill(h) {
			return false
		}
		h.matching.room--
		m.search++
		return true
	})
	for _, pair := range m.pairs {
		at := Placement{Host: pair.host.id, Locality: NodeLocal, Reason: OnReplica, Missed: j.wait.missed}
		if j.wait.begun {
			at.Waited = s.now - j.wait.since
		}
		s.start(j, ids.Map, pair.number, at)
		j.noteLocalStart(pair.host.id, s.now)
	}
}

// fill finds a map for one slot of a host: a pending one, or one whose slot can be filled otherwise.
func (m *matcher) fill(h *host) bool {
	j := m.job
	if number := m.choose(j, &j.near.on(h.id).queue, h); number >= 0 {
		m.dequeue(j, ids.Map, number)
		for _, replica := range j.Inputs[number].Hosts {
			if other := m.hosts[replica]; other.changed && j.Delay.Policy == Auto {
				other.movable = append(other.movable, len(m.pairs))
			}
		}
		m.pairs = append(m.pairs, pair{number, h})
		return true
	}
	h.visited = m.search
	p := &j.phases[ids.Map]
	for _, i := range h.movable {
		from := m.pairs[i].host
		if from.visited != m.search && !m.shuns(p, &p.tasks[m.pairs[i].number], h) && m.fill(from) {
			m.pairs[i].host = h
			return true
		}
	}
	return false
}

// choose returns the map of a queue that is best run on a host, or -1. Under Auto that is the one whose
// other hosts have the most to do, so that every host keeps work of its own until the end.
func (s *Scheduler) choose(j *job, q *queue, h *host) int {
	p := &j.phases[ids.Map]
	if j.Delay.Policy != Auto {
		return s.next(p, q, h)
	}
	best, longest := -1, int32(-1)
	for _, number := range slices.Backward(q.top(p.tasks, candidates)) {
		t := &p.tasks[number]
		if s.shuns(p, t, h) {
			continue
		}
		shortest := int32(math.MaxInt32)
		for _, other := range j.Inputs[number].Hosts {
			if other != h.id && t.tries == 0 {
				shortest = min(shortest, j.near.hosts[other].length)
			}
		}
		if shortest > longest {
			best, longest = int(number), shortest
		}
	}
	return best
}
