package sched

import (
	"math"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

// Scheduler holds the state. It is not safe for concurrent use.
type Scheduler struct {
	jobs    []*job // those not ended, oldest first
	waiting int
	pool    pool
	running map[ids.Attempt]*worker

	now     time.Duration
	actions []Action
}

type job struct {
	Submitted
	tasks    [ids.Kinds][]task
	pending  [ids.Kinds][]int // task numbers, the next one last
	finished [ids.Kinds]int
	// workers counts those that run one of its attempts, or were stopped in one and have not exited.
	workers  int
	aborting bool
	cause    *ids.Attempt
}

type task struct {
	tries, failures int
	finished        bool // by its last try
}

// New returns a scheduler for a machine of the given size.
func New(capacity Resources) *Scheduler {
	return &Scheduler{pool: pool{free: capacity}, running: map[ids.Attempt]*worker{}}
}

// Done reports whether every job has ended and every worker has exited.
func (s *Scheduler) Done() bool { return len(s.jobs) == 0 && len(s.pool.workers) == 0 }

// Step takes an event, and the time since any fixed moment, and returns what is to be done.
func (s *Scheduler) Step(now time.Duration, event Event) []Action {
	s.now, s.actions = now, nil
	switch e := event.(type) {
	case Submitted:
		s.submit(e)
	case Succeeded:
		s.succeed(e.Attempt)
	case Failed:
		s.fail(e.Attempt, e.Fatal)
	case OutputLost:
		s.loseOutput(e)
	case WorkerExited:
		s.workerExited(e.Worker)
	case Waiting:
		s.waiting = e.Jobs
	case Cancelled:
		for _, j := range s.jobs {
			s.abort(j, nil)
		}
	}
	s.endJobs()
	s.place()
	return s.actions
}

func (s *Scheduler) do(action Action) { s.actions = append(s.actions, action) }

func (s *Scheduler) submit(spec Submitted) {
	j := &job{Submitted: spec}
	for kind, phase := range spec.Phases {
		j.tasks[kind] = make([]task, phase.Tasks)
		for number := phase.Tasks - 1; number >= 0; number-- {
			j.pending[kind] = append(j.pending[kind], number)
		}
	}
	s.jobs = append(s.jobs, j)
}

func (j *job) task(attempt ids.Attempt) *task {
	return &j.tasks[attempt.Task.Kind][attempt.Task.Number]
}

// requeue makes a task the next of its kind, so that one that always fails ends the job soon.
func (j *job) requeue(attempt ids.Attempt) {
	j.pending[attempt.Task.Kind] = append(j.pending[attempt.Task.Kind], attempt.Task.Number)
}

func (s *Scheduler) end(w *worker, outcome Outcome) {
	delete(s.running, w.attempt)
	s.do(Ended{w.attempt, outcome, s.now - w.since})
	if outcome != Success {
		s.stop(w) // whatever the attempt left in the process must not meet the next one
	}
}

func (s *Scheduler) succeed(attempt ids.Attempt) {
	w := s.running[attempt]
	if w == nil {
		return
	}
	j := w.job
	s.end(w, Success)
	j.task(attempt).finished = true
	j.finished[attempt.Task.Kind]++
	w.job = nil
	j.workers--
	if j.Reuse > 0 && w.uses >= j.Reuse {
		s.stop(w)
	} else {
		s.pool.idle = append(s.pool.idle, w)
	}
}

func (s *Scheduler) fail(attempt ids.Attempt, fatal bool) {
	if w := s.running[attempt]; w != nil {
		s.end(w, Failure)
		s.countFailure(w.job, attempt, fatal)
	}
}

func (s *Scheduler) countFailure(j *job, attempt ids.Attempt, fatal bool) {
	t := j.task(attempt)
	if t.failures++; fatal || t.failures >= j.Phases[attempt.Task.Kind].MaxAttempts {
		s.abort(j, &attempt)
	} else {
		j.requeue(attempt)
	}
}

// loseOutput runs the map again. Its new output may differ from the old, so every reducer starts again
// too: a mix of the two could lose a record or count one twice.
func (s *Scheduler) loseOutput(lost OutputLost) {
	w := s.running[lost.Reducer]
	if w == nil {
		return
	}
	j := w.job
	s.kill(j, func(attempt ids.Attempt) bool { return attempt.Task.Kind == ids.Reduce })
	for number, t := range j.tasks[ids.Reduce] {
		if t.finished {
			attempt := ids.Attempt{Task: ids.Task{Job: j.Job, Kind: ids.Reduce, Number: number}, Try: t.tries - 1}
			s.revoke(j, attempt, Kill)
			j.requeue(attempt)
		}
	}
	s.revoke(j, lost.Map, Failure)
	s.countFailure(j, lost.Map, false)
}

func (s *Scheduler) revoke(j *job, attempt ids.Attempt, outcome Outcome) {
	j.task(attempt).finished = false
	j.finished[attempt.Task.Kind]--
	s.do(Revoke{attempt, outcome})
}

func (s *Scheduler) kill(j *job, chosen func(ids.Attempt) bool) {
	for _, w := range s.pool.workers {
		if w.job == j && !w.stopping && chosen(w.attempt) {
			s.end(w, Kill)
			j.requeue(w.attempt)
		}
	}
}

func (s *Scheduler) abort(j *job, cause *ids.Attempt) {
	if !j.aborting {
		j.aborting, j.cause = true, cause
		s.kill(j, func(ids.Attempt) bool { return true })
	}
}

func (s *Scheduler) endJobs() {
	s.jobs = slices.DeleteFunc(s.jobs, func(j *job) bool {
		switch {
		case j.workers > 0:
			return false
		case j.aborting:
			s.do(Abort{j.Job, j.cause})
		case j.allFinished(ids.Map) && j.allFinished(ids.Reduce):
			s.do(Commit{j.Job})
		default:
			return false
		}
		return true
	})
	for len(s.jobs) == 0 && s.waiting == 0 && len(s.pool.idle) > 0 {
		s.stop(s.pool.idle[0])
	}
}

func (j *job) allFinished(kind ids.Kind) bool { return j.finished[kind] == len(j.tasks[kind]) }

func (j *job) mayStart(kind ids.Kind) bool {
	switch {
	case j.aborting || len(j.pending[kind]) == 0:
		return false
	case kind == ids.Reduce:
		// The slack keeps 0.07 of 100 maps from being 8.
		needed := int(math.Ceil(j.SlowStart*float64(len(j.tasks[ids.Map])) - 1e-9))
		return len(j.pending[ids.Map]) == 0 && j.finished[ids.Map] >= needed
	default:
		return kind == ids.Sample || j.allFinished(ids.Sample)
	}
}

// place starts all that can start, and stops at the first attempt that must wait, so that a large one
// is not starved by small ones. No reducer starts while a map waits, and a map that fails frees the
// room for its own retry, so reducers cannot starve the maps that they wait for.
func (s *Scheduler) place() {
	for kind := range ids.Kinds {
		for _, j := range s.jobs {
			for j.mayStart(kind) {
				if !s.start(j, kind) {
					return
				}
			}
		}
	}
}

func (s *Scheduler) start(j *job, kind ids.Kind) bool {
	w := s.acquire(j.Phases[kind].Shape)
	if w == nil {
		return false
	}
	last := len(j.pending[kind]) - 1
	attempt := ids.Attempt{Task: ids.Task{Job: j.Job, Kind: kind, Number: j.pending[kind][last]}}
	j.pending[kind] = j.pending[kind][:last]
	attempt.Try = j.task(attempt).tries
	j.task(attempt).tries++
	j.workers++
	w.job, w.attempt, w.since = j, attempt, s.now
	w.uses++
	s.running[attempt] = w
	s.do(Run{attempt, w.id, w.shape, w.uses == 1})
	return true
}
