// Package sched makes every decision about attempts and workers: what runs where and when, what is tried
// again or copied, and whose output counts.
//
// It is a pure state machine, with no I/O, clock or goroutine, and it never depends on the order of a
// map. The same events always give the same actions.
package sched

import (
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

// Scheduler holds the state. It is not safe for concurrent use.
type Scheduler struct {
	cluster
	jobs    []*job // those not ended, oldest first
	waiting int

	now time.Duration
	// started counts attempts, from 1, and so orders what happens at one moment.
	started int
	// stoppedAt is that count when all workers were last told to stop.
	stoppedAt int
	actions   []Action
}

// New returns a scheduler with no hosts. heartbeat is how often a shared host may offer room; 0 if none will.
func New(heartbeat time.Duration) *Scheduler {
	return &Scheduler{cluster: cluster{heartbeat: heartbeat, racks: map[string]int32{}, workers: map[Worker]*worker{}}, started: 1, stoppedAt: 1}
}

// Done reports whether every job has ended and every worker has exited.
func (s *Scheduler) Done() bool { return len(s.jobs) == 0 && len(s.workers) == 0 }

// Step takes an event, and the time since any fixed moment, and returns what is to be done.
func (s *Scheduler) Step(now time.Duration, event Event) []Action {
	s.now, s.actions = now, nil
	switch e := event.(type) {
	case Progressed:
		s.progress(e)
		return nil
	case Joined:
		s.join(e)
	case Offered:
		s.borrow(e.Offers)
	case HostLost:
		s.loseHost(s.hosts[e.Host])
	case Submitted:
		s.submit(e)
	case Succeeded:
		s.succeed(e)
	case Failed:
		if a := s.running(e.Attempt); a != nil {
			s.fail(a, Reported, e.Fatal)
		}
	case OutputLost:
		s.loseOutput(e)
	case WorkerExited:
		s.workerExited(e)
	case Waiting:
		s.waiting = e.Jobs
	case Cancelled:
		for _, j := range s.jobs {
			s.abort(j, nil)
		}
	case Tick:
		s.tick()
	}
	s.endJobs()
	s.place()
	for _, j := range s.jobs {
		s.preempt(j)
	}
	return s.actions
}

func (s *Scheduler) do(action Action) { s.actions = append(s.actions, action) }

func (s *Scheduler) tick() {
	wanted := false
	for _, j := range s.jobs {
		s.timeOut(j)
		s.findStragglers(j, ids.Map)
		s.findStragglers(j, ids.Reduce)
		for kind := range ids.Kinds {
			wanted = wanted || j.mayStart(kind) || len(j.phases[kind].stragglers) > 0
		}
	}
	if wanted {
		s.reconsider = true
	} else {
		s.giveBackIdle()
	}
}

func (s *Scheduler) endJobs() {
	s.jobs = slices.DeleteFunc(s.jobs, func(j *job) bool {
		switch {
		case j.workers > 0:
			return false
		case j.aborting:
			s.do(Abort{j.Job, j.cause})
		case j.settled(ids.Map) && j.settled(ids.Reduce):
			s.do(Commit{j.Job})
		default:
			return false
		}
		return true
	})
	over := len(s.jobs) == 0 && s.waiting == 0
	if over && s.stoppedAt != s.started { // once, and not again at each worker's exit
		s.stoppedAt = s.started
		s.stopIdle(func(*worker) bool { return true })
	}
}
