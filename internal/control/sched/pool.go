package sched

import (
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

type worker struct {
	id       Worker
	shape    Shape
	uses     int
	stopping bool

	job     *job // nil while idle
	attempt ids.Attempt
	since   time.Duration
}

// pool is the workers that have not exited.
type pool struct {
	workers, idle []*worker
	free          Resources
	freeing       Resources // held by workers that were told to stop
	started       Worker
}

// acquire returns an idle worker or a new one. If there is no room, it returns nil, and stops idle
// workers of other shapes if that will make some.
func (s *Scheduler) acquire(shape Shape) *worker {
	p := &s.pool
	if i := slices.IndexFunc(p.idle, func(w *worker) bool { return w.shape == shape }); i >= 0 {
		w := p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
		return w
	}
	if p.free.holds(shape.Resources) {
		p.started++
		w := &worker{id: p.started, shape: shape}
		p.free, p.workers = p.free.plus(shape.Resources, -1), append(p.workers, w)
		return w
	}
	for len(p.idle) > 0 && !p.free.plus(p.freeing, 1).holds(shape.Resources) {
		s.stop(p.idle[0])
	}
	return nil
}

func (s *Scheduler) stop(w *worker) {
	p := &s.pool
	w.stopping, p.freeing = true, p.freeing.plus(w.shape.Resources, 1)
	p.idle = slices.DeleteFunc(p.idle, func(other *worker) bool { return other == w })
	s.do(StopWorker{w.id})
}

func (s *Scheduler) workerExited(id Worker) {
	p := &s.pool
	i := slices.IndexFunc(p.workers, func(w *worker) bool { return w.id == id })
	if i < 0 {
		return
	}
	w := p.workers[i]
	switch {
	case w.stopping:
	case w.job != nil:
		s.fail(w.attempt, false)
	default:
		s.stop(w)
	}
	if w.job != nil {
		w.job.workers--
	}
	p.workers = slices.Delete(p.workers, i, i+1)
	p.free, p.freeing = p.free.plus(w.shape.Resources, 1), p.freeing.plus(w.shape.Resources, -1)
}
