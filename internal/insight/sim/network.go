package sim

import (
	"math"
	"slices"
	"time"
)

// link is a disk, or one direction of a NIC or an uplink.
type link struct {
	bytesPerSecond float64

	// While the rates are found:
	flows []*flow
	spare float64
	open  int
}

// flow moves bytes through links, as fast as its fair share of each and its own limit allow.
type flow struct {
	links      []*link
	limit      float64
	left, rate float64 // at the network's time
	crossRack  bool
	tenant     bool
	over       bool
	done       func()

	// from is the node that it reads, and broken what follows if that dies.
	from   *node
	broken func()
}

// network shares links by max-min fairness.
type network struct {
	flows []*flow
	// at is when the flows were last moved on, and nextDone when the first will end at these rates.
	at, nextDone time.Duration
	changed      bool

	crossRackBytes, tenantBytes float64
	queue                       priority[bottleneck]
}

// bottleneck is a link, or else a flow's own limit.
type bottleneck struct {
	link *link
	flow *flow
}

func (n *network) start(f *flow) *flow {
	n.flows, n.changed = append(n.flows, f), true
	return f
}

func (n *network) cancel(f *flow) { f.over, n.changed = true, true }

func (n *network) leftAt(f *flow, now time.Duration) float64 {
	return max(f.left-f.rate*(now-n.at).Seconds(), 0)
}

// advance moves the flows on to now, and ends those that are through.
func (n *network) advance(now time.Duration) {
	var ended []*flow
	for _, f := range n.flows {
		moved := min(f.left, f.rate*(now-n.at).Seconds())
		if f.left -= moved; f.tenant {
			n.tenantBytes += moved
		} else if f.crossRack {
			n.crossRackBytes += moved
		}
		if f.left < 1 {
			ended = append(ended, f)
		}
	}
	n.at = now
	for _, f := range ended {
		if !f.over { // one's end may cancel another
			n.cancel(f)
			f.done()
		}
	}
}

// share raises all rates together, and fixes those of each bottleneck as it is reached.
func (n *network) share() {
	n.flows, n.changed = slices.DeleteFunc(n.flows, func(f *flow) bool { return f.over }), false
	var links []*link
	for _, f := range n.flows {
		f.rate = -1
		n.queue.add(f.limit, bottleneck{flow: f})
		for _, l := range f.links {
			if l.open == 0 {
				links, l.flows, l.spare = append(links, l), l.flows[:0], l.bytesPerSecond
			}
			l.flows, l.open = append(l.flows, f), l.open+1
		}
	}
	for _, l := range links {
		n.queue.add(l.spare/float64(l.open), bottleneck{link: l})
	}
	soonest, unfixed := math.Inf(1), len(n.flows)
	fix := func(f *flow, rate float64) {
		if f.rate >= 0 {
			return
		}
		f.rate, soonest, unfixed = rate, min(soonest, f.left/max(rate, 1e-9)), unfixed-1
		for _, l := range f.links {
			l.spare, l.open = max(l.spare-rate, 0), l.open-1
		}
	}
	for unfixed > 0 {
		switch rate, b := n.queue.take(); {
		case b.flow != nil:
			fix(b.flow, rate)
		case b.link.open == 0:
		case b.link.spare/float64(b.link.open) > rate: // some of its flows were fixed lower, elsewhere
			n.queue.add(b.link.spare/float64(b.link.open), b)
		default:
			for _, f := range b.link.flows {
				fix(f, rate)
			}
		}
	}
	n.queue.items, n.nextDone = n.queue.items[:0], n.at+max(roundUp(seconds(soonest)), grain)
}
