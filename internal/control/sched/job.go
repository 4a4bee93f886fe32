package sched

import (
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

type job struct {
	Submitted
	phases     [ids.Kinds]phase
	near       nearby
	wait       wait
	reducingIn []int32 // by rack
	// workers counts those that run one of its attempts, or were stopped in one and have not exited.
	workers int
	// hostFailures counts failed attempts, and avoided has the hosts with too many.
	hostFailures map[Host]int
	avoided      map[Host]bool
	// servedAt is when its maps last had room, or began to want some.
	servedAt time.Duration
	// localAt is the same for room beside their input.
	localAt time.Duration
	// mapOutput is the bytes that its maps have written in mapSeconds.
	mapOutput, mapSeconds float64
	aborting              bool
	cause                 *ids.Attempt
}

// phase is a job's tasks of one kind.
type phase struct {
	Phase
	tasks             []task
	pending           queue
	running           []*attempt
	finished, dropped int
	// stragglers are the attempts that are worth a copy, the worst first.
	stragglers []*attempt
	copies     int
	typical    time.Duration // the median attempt's estimated time, or 0 if it has finished
	paces      [Localities]pace
	// activeAt is when an attempt last started or ended.
	activeAt time.Duration
}

type state uint8

const (
	pending state = iota
	running
	finished
	dropped
)

type task struct {
	state           state
	tries, failures int32
	attempts        [2]*attempt // the first that runs, and its copy
	failedOn        []Host

	// The last result's:
	try    int32
	host   Host
	digest uint64
	// readUntil is the number of the last attempt that may have read a result which is now revoked.
	readUntil int
}

type attempt struct {
	id       ids.Attempt
	job      *job
	worker   *worker
	number   int // among all attempts
	index    int // in its phase's running
	locality Locality
	isCopy   bool
	started  time.Duration
	course
}

func (a *attempt) phase() *phase { return &a.job.phases[a.id.Task.Kind] }
func (a *attempt) task() *task   { return &a.phase().tasks[a.id.Task.Number] }

func (j *job) attemptID(kind ids.Kind, number int, try int32) ids.Attempt {
	return ids.Attempt{Task: ids.Task{Job: j.Job, Kind: kind, Number: number}, Try: int(try)}
}

func (j *job) settled(kind ids.Kind) bool {
	p := &j.phases[kind]
	return p.finished+p.dropped == p.Tasks
}

func (s *Scheduler) submit(spec Submitted) {
	j := &job{Submitted: spec, hostFailures: map[Host]int{}, avoided: map[Host]bool{}, servedAt: s.now}
	for kind := range ids.Kinds {
		j.phases[kind] = phase{Phase: spec.Phases[kind], tasks: make([]task, spec.Phases[kind].Tasks), activeAt: s.now}
		for number := spec.Phases[kind].Tasks - 1; number >= 0; number-- {
			s.enqueue(j, kind, number)
		}
	}
	for _, r := range spec.Recovered {
		id := r.Attempt.Task
		s.dequeue(j, id.Kind, id.Number)
		j.phases[id.Kind].tasks[id.Number] = task{state: finished, try: int32(r.Attempt.Try), host: r.Host, digest: r.Digest}
		j.phases[id.Kind].finished++
	}
	for _, r := range spec.Recovered {
		if r.Gone {
			s.runAgain(j, r.Attempt.Task.Number)
		}
	}
	s.jobs = append(s.jobs, j)
}

// running returns nil if the attempt has ended.
func (s *Scheduler) running(id ids.Attempt) *attempt {
	for _, j := range s.jobs {
		if j.Job != id.Task.Job {
			continue
		}
		for _, a := range j.phases[id.Task.Kind].tasks[id.Task.Number].attempts {
			if a != nil && a.id.Try == id.Try {
				return a
			}
		}
	}
	return nil
}

// start runs a task that has left the queue, or copies one that runs.
func (s *Scheduler) start(j *job, kind ids.Kind, number int, at Placement) {
	p := &j.phases[kind]
	t, w := &p.tasks[number], s.acquire(s.hosts[at.Host], p.Shape)
	s.started++
	a := &attempt{
		id: j.attemptID(kind, number, int32(j.FirstTry)+t.tries), job: j, worker: w, number: s.started, index: len(p.running),
		locality: at.Locality, isCopy: t.attempts[0] != nil, started: s.now,
	}
	if a.restartClocks(s.now); kind == ids.Map {
		a.bytes = j.Inputs[number].Bytes
	}
	j.countOn(w.host, kind, 1)
	if a.isCopy {
		t.attempts[1] = a
		p.copies++
	} else {
		t.attempts[0] = a
	}
	t.tries++
	j.workers++
	w.uses++
	w.job, w.attempt = j, a
	p.running, p.activeAt = append(p.running, a), s.now
	s.do(Run{a.id, w.id, w.shape, w.uses == 1, at})
}

func (j *job) countOn(h *host, kind ids.Kind, attempts int32) {
	switch kind {
	case ids.Sample:
	case ids.Map:
		j.near.on(h.id).running += attempts
	default:
		j.near.on(h.id).reducing += attempts
		*element(&j.reducingIn, h.rack) += attempts
	}
}

// end closes an attempt, and frees or stops its worker.
func (s *Scheduler) end(a *attempt, outcome Outcome, cause Cause) {
	j, p, t, w := a.job, a.phase(), a.task(), a.worker
	last := p.running[len(p.running)-1]
	p.running[a.index], last.index = last, a.index
	p.running, p.activeAt = p.running[:len(p.running)-1], s.now
	if t.attempts[1] != nil {
		p.copies--
	}
	if t.attempts[0] == a {
		t.attempts[0] = t.attempts[1]
	}
	t.attempts[1], w.attempt = nil, nil
	j.countOn(w.host, a.id.Task.Kind, -1)
	p.stragglers = slices.DeleteFunc(p.stragglers, func(other *attempt) bool { return other == a })
	s.do(Ended{a.id, outcome, cause, s.now - a.started})
	if outcome != Success {
		s.stop(w, cause == TimedOut) // whatever the attempt left in the process must not meet the next one
		return
	}
	j.workers--
	if w.job, w.idleSince = nil, s.now; j.Reuse > 0 && w.uses >= j.Reuse {
		s.stop(w, false)
	} else {
		s.gainRoom(w.host)
	}
}

func (s *Scheduler) succeed(e Succeeded) {
	a := s.running(e.Attempt)
	if a == nil {
		return
	}
	j, t, kind := a.job, a.task(), a.id.Task.Kind
	a.bytes = max(a.bytes, e.Bytes)
	s.learnPace(a)
	if kind == ids.Map {
		j.mapOutput, j.mapSeconds = j.mapOutput+float64(e.Output), j.mapSeconds+(s.now-a.started).Seconds()
	}
	if kind == ids.Map && t.digest != e.Digest {
		s.restartReaders(j, t) // before any of them can be told of the new output
	}
	t.state, t.try, t.host, t.digest = finished, int32(a.id.Try), a.worker.host.id, e.Digest
	a.phase().finished++
	s.end(a, Success, Reported)
	if rival := t.attempts[0]; rival != nil {
		s.end(rival, Kill, LostRace)
	}
	s.noteSettled(j, kind)
}

// noteSettled follows a task's success or drop, which may be what later tasks wait for.
func (s *Scheduler) noteSettled(j *job, kind ids.Kind) {
	maps := &j.phases[ids.Map]
	if j.settled(kind) || kind == ids.Map && maps.finished+maps.dropped == j.mapsBeforeReducers() {
		s.reconsider = true
	}
	if kind == ids.Map && j.settled(kind) {
		for _, a := range j.phases[ids.Reduce].running {
			a.restartClocks(s.now) // until now it may only have been waiting
		}
	}
}
