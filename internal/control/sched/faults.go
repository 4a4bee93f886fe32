package sched

import (
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

// stalledHeartbeats is how long a phase with nothing running holds out for a host that it does not avoid.
const stalledHeartbeats = 30

// startPatience keeps a short timeout from ending an attempt whose worker is still starting.
const startPatience = 10 * time.Second

func (s *Scheduler) fail(a *attempt, cause Cause, fatal bool) {
	s.end(a, Failure, cause)
	s.countFailure(a.job, a.id, a.worker.host.id, fatal)
}

func (s *Scheduler) countFailure(j *job, id ids.Attempt, on Host, fatal bool) {
	p := &j.phases[id.Task.Kind]
	t := &p.tasks[id.Task.Number]
	if t.failures++; !fatal {
		s.blame(j, t, on)
	}
	switch {
	case !fatal && int(t.failures) < p.MaxAttempts:
		s.retry(j, id.Task)
	case (p.dropped+1)*100 > p.MaxDroppedPercent*p.Tasks:
		s.abort(j, &id)
	default:
		if other := t.attempts[0]; other != nil {
			s.end(other, Kill, LostRace)
		}
		t.state = dropped
		if p.dropped++; id.Task.Kind == ids.Map {
			s.restartReaders(j, t)
		}
		s.do(Drop{id})
		s.noteSettled(j, id.Task.Kind)
	}
}

// retry queues a task again, unless another of its attempts still runs.
func (s *Scheduler) retry(j *job, id ids.Task) {
	if j.phases[id.Kind].tasks[id.Number].attempts[0] == nil {
		s.enqueue(j, id.Kind, id.Number)
	}
}

// blame avoids at most about a third of the hosts: beyond that, the fault is more likely the job's.
func (s *Scheduler) blame(j *job, t *task, on Host) {
	if !slices.Contains(t.failedOn, on) {
		t.failedOn = append(t.failedOn, on)
	}
	if j.hostFailures[on]++; j.hostFailures[on] == j.MaxHostFailures && len(j.avoided) < (s.live+1)/3 {
		j.avoided[on] = true
		s.do(Avoid{j.Job, on})
	}
}

// stalled reports whether a phase must take any host, lest it wait for ever.
func (s *Scheduler) stalled(p *phase) bool {
	return len(p.running) == 0 && s.now-p.activeAt >= stalledHeartbeats*max(s.heartbeat, defaultHeartbeat)
}

// shuns reports whether a task keeps off a host that it has failed on.
func (s *Scheduler) shuns(p *phase, t *task, h *host) bool {
	return len(t.failedOn) < s.live && slices.Contains(t.failedOn, h.id) && !s.stalled(p)
}

func (s *Scheduler) kill(j *job, kind ids.Kind, cause Cause, chosen func(*attempt) bool) {
	for _, a := range slices.Clone(j.phases[kind].running) {
		if chosen(a) {
			s.killOne(a, cause)
		}
	}
}

func (s *Scheduler) killOne(a *attempt, cause Cause) {
	s.end(a, Kill, cause)
	s.retry(a.job, a.id.Task)
}

func (s *Scheduler) abort(j *job, cause *ids.Attempt) {
	if j.aborting {
		return
	}
	j.aborting, j.cause = true, cause
	for kind := range ids.Kinds {
		s.kill(j, kind, JobEnded, func(*attempt) bool { return true })
	}
}

// timeOut spares reducers while there are maps to wait for.
func (s *Scheduler) timeOut(j *job) {
	for kind := range ids.Kinds {
		if j.Timeout == 0 || kind == ids.Reduce && !j.settled(ids.Map) {
			return
		}
		var hung []*attempt
		for _, a := range j.phases[kind].running {
			if silent := s.now - a.aliveAt; silent >= j.Timeout && (a.heard || silent >= startPatience) {
				hung = append(hung, a)
			}
		}
		for _, a := range hung {
			if a.worker.attempt == a { // an earlier one's failure may have ended it
				s.fail(a, TimedOut, false)
			}
		}
	}
}

func (s *Scheduler) loseOutput(lost OutputLost) {
	reducer := s.running(lost.Reducer)
	if reducer == nil {
		return
	}
	j := reducer.job
	if !lost.Waits {
		s.killOne(reducer, InputLost)
	}
	if t := &j.phases[ids.Map].tasks[lost.Map.Task.Number]; t.state == finished && int(t.try) == lost.Map.Try {
		s.revoke(j, ids.Map, lost.Map.Task.Number, Failure, Reported)
		if s.countFailure(j, lost.Map, t.host, false); j.avoided[t.host] { // reducers need not find the rest lost one by one
			s.loseOutputsOn(j, t.host)
		}
	}
}

func (s *Scheduler) loseHost(h *host) {
	s.setLive(h, false)
	h.free = Resources{}
	for _, w := range slices.Clone(h.workers) {
		if w.attempt != nil {
			s.killOne(w.attempt, HostGone)
		}
		s.workerExited(WorkerExited{Worker: w.id})
	}
	for _, j := range s.jobs {
		s.loseOutputsOn(j, h.id)
	}
}

func (s *Scheduler) loseOutputsOn(j *job, h Host) {
	for number := range j.phases[ids.Map].tasks {
		if t := &j.phases[ids.Map].tasks[number]; t.state == finished && t.host == h {
			s.runAgain(j, number)
		}
	}
}

// runAgain follows the loss of a map's output, if a reducer may still need it.
func (s *Scheduler) runAgain(j *job, number int) {
	if !j.aborting && !j.settled(ids.Reduce) {
		s.revoke(j, ids.Map, number, Kill, HostGone)
		s.enqueue(j, ids.Map, number)
	}
}

func (s *Scheduler) revoke(j *job, kind ids.Kind, number int, outcome Outcome, cause Cause) {
	p := &j.phases[kind]
	t := &p.tasks[number]
	t.state, t.readUntil = running, s.started
	p.finished--
	s.do(Revoke{j.attemptID(kind, number, t.try), outcome, cause})
}

// restartReaders follows a map whose new output differs from one that was revoked. Each reducer that may
// have read the old starts again: a mix of the two could lose a record, or count one twice.
func (s *Scheduler) restartReaders(j *job, t *task) {
	reducers := &j.phases[ids.Reduce]
	if t.readUntil == 0 || reducers.Tasks == 0 {
		return
	}
	s.kill(j, ids.Reduce, InputChanged, func(a *attempt) bool { return a.number <= t.readUntil })
	for number := range reducers.tasks {
		if reducers.tasks[number].state == finished {
			s.revoke(j, ids.Reduce, number, Kill, InputChanged)
			s.enqueue(j, ids.Reduce, number)
		}
	}
}
