package sim

import (
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
)

// expiry is how long YARN waits for a silent node.
const expiry = 10 * time.Minute

// faultKinds strike a node, and return what mends it, if anything does.
var faultKinds = map[string]func(*world, *node) (mend func()){
	"dies": (*world).kill,
	"fails": func(_ *world, n *node) func() {
		n.failing++
		return func() { n.failing-- }
	},
	"corrupts": func(_ *world, n *node) func() {
		n.epoch++
		return nil
	},
	"hangs": func(_ *world, n *node) func() {
		n.haltAll()
		return nil
	},
	"crashes": func(w *world, n *node) func() {
		for _, worker := range n.workers {
			if worker.attempt != nil {
				worker.attempt.failure = "its worker crashed"
			}
			w.exit(worker.id)
		}
		return nil
	},
}

func (w *world) planFaults() {
	for _, f := range w.Faults {
		w.activeAt = max(w.activeAt, seconds(f.AtSeconds+f.ForSeconds))
		w.after(seconds(f.AtSeconds), func() {
			if mend := faultKinds[f.Kind](w, w.cluster[w.nodeIndex(f.Node)]); mend != nil && f.ForSeconds > 0 {
				w.after(seconds(f.ForSeconds), mend)
			}
		})
	}
}

func (n *node) haltAll() {
	for _, worker := range n.workers {
		if worker.attempt != nil {
			worker.attempt.halt()
		}
	}
}

// kill silences a node. The scheduler hears of it only when it expires, or comes back empty.
func (w *world) kill(n *node) (revive func()) {
	if n.dead {
		return nil
	}
	n.dead = true
	n.epoch++
	n.haltAll()
	for _, f := range slices.Clone(w.net.flows) {
		if f.from == n && !f.over && !f.tenant {
			w.net.cancel(f)
			f.broken()
		}
	}
	told := false
	tell := func() {
		if !told {
			told = true
			w.Log.Record(events.Event{Type: events.HostLost, Host: nodeName(int(n.id))})
			w.tell(sched.HostLost{Host: n.id})
		}
	}
	w.after(expiry, tell)
	return func() {
		tell()
		n.dead = false
	}
}
