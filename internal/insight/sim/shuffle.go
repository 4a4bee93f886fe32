package sim

import (
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/settings"
)

const (
	// copyWeight is the share of a reducer's progress that fetching makes, as in a real one.
	copyWeight     = 1.0 / 3
	mapsPerRequest = 20
)

// copier is a reducer's fetching: each fetcher asks one node at a time for what it has ready.
type copier struct {
	heard    int    // of the job's announcements
	claimed  []bool // by map: fetched, or on its way
	digests  []uint64
	missing  int
	ready    map[*node][]*output
	turns    []*node // those with something ready
	fetchers int     // idle ones
	woken    bool
}

func (a *attempt) beginReduce() {
	maps := len(a.outputs)
	a.copier = &copier{
		claimed: make([]bool, maps), digests: make([]uint64, maps), missing: maps, ready: map[*node][]*output{},
		fetchers: settings.ParallelCopies.Get(a.w.Settings),
	}
	a.reducers = append(a.reducers, a)
	a.fetch()
}

func (a *attempt) inputBytes() int64 {
	if a.id.Task.Kind != ids.Reduce {
		return 0
	}
	return int64(a.shuffled * a.partition(a.id.Task.Number))
}

func (a *attempt) wake() {
	if !a.woken && a.missing > 0 && a.fetchers > 0 {
		a.woken = true
		a.later(0, a.fetch)
	}
}

func (a *attempt) want(out *output) {
	if out == nil {
		return
	}
	if len(a.ready[out.node]) == 0 {
		a.turns = append(a.turns, out.node)
	}
	a.ready[out.node] = append(a.ready[out.node], out)
}

func (a *attempt) fetch() {
	for a.woken = false; a.heard < len(a.announced); a.heard++ {
		a.want(a.announced[a.heard])
	}
	if first := len(a.legs) == 0 && a.missing == len(a.outputs); first { // or all reducers would crowd the same nodes
		a.w.random("turns", a.id.Task.Number).Shuffle(len(a.turns), func(i, j int) { a.turns[i], a.turns[j] = a.turns[j], a.turns[i] })
	}
	for a.fetchers > 0 && len(a.turns) > 0 {
		from, ready := a.turns[0], a.ready[a.turns[0]]
		var batch []*output
		for ; len(ready) > 0 && len(batch) < mapsPerRequest; ready = ready[1:] {
			if number := ready[0].attempt.Task.Number; !a.claimed[number] && a.outputs[number] == ready[0] {
				batch, a.claimed[number] = append(batch, ready[0]), true
			}
		}
		if a.ready[from], a.turns = ready, a.turns[1:]; len(ready) > 0 {
			a.turns = append(a.turns, from)
		}
		if len(batch) > 0 {
			a.fetchers--
			a.request(from, batch)
		}
	}
}

func (a *attempt) request(from *node, batch []*output) {
	here, bytes := a.worker.node, 0.0
	for _, out := range batch {
		bytes += out.bytes * a.partition(a.id.Task.Number)
	}
	weight := copyWeight * float64(len(batch)) / float64(len(a.outputs))
	switch failed := func() { a.receive(batch, false) }; {
	case from == nil: // they were dropped
		a.later(0, func() { a.receive(batch, true) })
	case from.dead:
		a.later(giveUpTime, failed)
	default:
		f := route(from, here)
		if from != here {
			f.links = append(f.links, &here.disk)
		}
		a.move(f, bytes, weight, func() { a.receive(batch, true) }, failed)
	}
}

func (a *attempt) receive(batch []*output, arrived bool) {
	a.fetchers++
	for _, out := range batch {
		number := out.attempt.Task.Number
		if arrived && (out.node == nil || out.epoch == out.node.epoch) {
			a.digests[number] = out.digest
			a.missing--
			continue
		}
		a.claimed[number] = false
		if a.w.tell(sched.OutputLost{Reducer: a.id, Map: out.attempt, Waits: true}); a.halted {
			return
		}
		a.want(a.outputs[number]) // a newer one may have been passed over while this was claimed
	}
	if a.missing > 0 {
		a.fetch()
		return
	}
	// The merge reads each byte from the disk, and the output writes it there.
	f := route(a.worker.node, a.worker.node)
	f.limit, a.done, a.inputAt = 2*a.speed(a.ReduceMBps), copyWeight, a.w.now
	a.move(f, 2*float64(a.inputBytes()), 1-copyWeight, a.succeed, nil)
}
