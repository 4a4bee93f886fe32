package sched

import (
	"slices"
	"time"
)

// idleHeartbeats is how long a worker with nothing to do keeps its room on a shared host.
const idleHeartbeats = 2

// cluster is the hosts, and the workers that have not exited.
type cluster struct {
	heartbeat  time.Duration
	hosts      []*host
	racks      map[string]int32
	workers    map[Worker]*worker
	lastWorker Worker
	// live counts the hosts that can run workers, and liveIn those of each rack.
	live   int
	liveIn []int
	// open has every host with an idle worker or free room of its own, and some that have lost it.
	open []*host
	// changed has those that gained room in this step. Only they are looked at, unless reconsider is
	// set, so that a step's cost does not grow with the cluster.
	changed    []*host
	reconsider bool
}

type host struct {
	id            Host
	rack          int32
	shared, live  bool
	open, changed bool
	// slow is set while its last attempt was far slower than its task's size explains.
	slow bool
	// reserved keeps, for one step, what comes free for a task that does not fit yet.
	reserved bool
	// newOffer is set if its room, in this step, counts as an offer. That is so once in a heartbeat.
	newOffer  bool
	nextOffer time.Duration

	free    Resources
	only    Resources // see Offer
	freeing Resources // held by workers that were told to stop
	workers []*worker
	matching
}

type worker struct {
	id       Worker
	host     *host
	shape    Shape
	uses     int
	stopping bool
	// job is that of its attempt, or of the one that it was stopped in. It is nil for an idle worker.
	job       *job
	attempt   *attempt
	idleSince time.Duration
}

func (w *worker) idle() bool { return w.job == nil && !w.stopping }

func (c *cluster) join(e Joined) {
	if _, known := c.racks[e.Rack]; !known {
		c.racks[e.Rack] = int32(len(c.racks))
	}
	h := &host{id: Host(len(c.hosts)), rack: c.racks[e.Rack], shared: e.Shared}
	c.hosts = append(c.hosts, h)
	c.setLive(h, e.Size != Resources{})
	if !e.Shared {
		h.free = e.Size
		c.gainRoom(h)
	}
}

func (c *cluster) setLive(h *host, live bool) {
	if live && !h.live {
		c.live++
		*element(&c.liveIn, h.rack)++
	} else if !live && h.live {
		c.live--
		c.liveIn[h.rack]--
	}
	h.live = live
}

func (c *cluster) borrow(offers []Offer) {
	for _, offer := range offers {
		h := c.hosts[offer.Host]
		h.free, h.only = h.free.plus(offer.Free, 1), offer.Only
		c.setLive(h, true)
		c.noteChange(h)
	}
}

func (c *cluster) noteChange(h *host) {
	if !h.changed {
		h.changed, c.changed = true, append(c.changed, h)
	}
}

// gainRoom is for room that outlasts the step.
func (c *cluster) gainRoom(h *host) {
	if c.noteChange(h); !h.open {
		h.open, c.open = true, append(c.open, h)
	}
}

func (c *cluster) pruneOpen() {
	c.open = slices.DeleteFunc(c.open, func(h *host) bool {
		h.open = slices.ContainsFunc(h.workers, (*worker).idle) || !h.shared && h.free.MemoryMB > 0 && h.free.Vcores > 0
		return !h.open
	})
}

// room returns how many attempts of a shape could start on the host now.
func (h *host) room(shape Shape) int {
	n := 0
	if h.only == (Resources{}) || h.only == shape.Resources {
		n = h.free.Fits(shape.Resources)
	}
	for _, w := range h.workers {
		if w.idle() && w.shape == shape {
			n++
		}
	}
	return n
}

// acquire returns an idle worker or a new one. There must be room.
func (c *cluster) acquire(h *host, shape Shape) *worker {
	for _, w := range h.workers {
		if w.idle() && w.shape == shape {
			return w
		}
	}
	c.lastWorker++
	w := &worker{id: c.lastWorker, host: h, shape: shape}
	h.free, h.workers, c.workers[w.id] = h.free.plus(shape.Resources, -1), append(h.workers, w), w
	return w
}

// makeRoom stops idle workers, which are of other shapes, until one of this shape will fit.
func (s *Scheduler) makeRoom(h *host, shape Shape) {
	h.reserved = !h.shared
	for _, w := range h.workers {
		if w.idle() && h.free.plus(h.freeing, 1).Fits(shape.Resources) == 0 {
			s.stop(w, false)
		}
	}
}

func (s *Scheduler) stop(w *worker, hung bool) {
	w.stopping, w.host.freeing = true, w.host.freeing.plus(w.shape.Resources, 1)
	s.do(StopWorker{w.id, hung})
}

func (s *Scheduler) stopIdle(chosen func(*worker) bool) {
	s.pruneOpen()
	for _, h := range s.open {
		for _, w := range h.workers {
			if w.idle() && chosen(w) {
				s.stop(w, false)
			}
		}
	}
}

func (s *Scheduler) giveBackIdle() {
	s.stopIdle(func(w *worker) bool { return w.host.shared && s.now-w.idleSince >= idleHeartbeats*s.heartbeat })
}

func (s *Scheduler) workerExited(e WorkerExited) {
	w := s.workers[e.Worker]
	switch {
	case w == nil:
		return
	case w.attempt != nil && e.Evicted:
		s.killOne(w.attempt, Reported)
	case w.attempt != nil:
		s.fail(w.attempt, Reported, false)
	case !w.stopping:
		s.stop(w, false)
	}
	if w.job != nil {
		w.job.workers--
	}
	h := w.host
	delete(s.workers, w.id)
	h.workers = slices.DeleteFunc(h.workers, func(other *worker) bool { return other == w })
	if h.freeing = h.freeing.plus(w.shape.Resources, -1); !h.shared && h.live {
		h.free = h.free.plus(w.shape.Resources, 1)
		s.gainRoom(h)
	}
}
