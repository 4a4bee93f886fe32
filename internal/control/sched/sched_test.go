package sched_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
)

func shape(memoryMB, vcores int) sched.Shape {
	return sched.Shape{Resources: sched.Resources{MemoryMB: memoryMB, Vcores: vcores}}
}

func newJob(number, maps, reduces int) sched.Submitted {
	job := sched.Submitted{Job: ids.Job{Started: 1, Number: number}, SlowStart: 0.05}
	for kind, tasks := range []int{0, maps, reduces} {
		job.Phases[kind] = sched.Phase{Tasks: tasks, Shape: shape(1024, 1), MaxAttempts: 2}
	}
	return job
}

func short(a ids.Attempt) string {
	return fmt.Sprintf("%s%d.%d", a.Task.Kind.Letter(), a.Task.Number, a.Try)
}

func attempt(kind ids.Kind, number, try int) ids.Attempt {
	return ids.Attempt{Task: ids.Task{Job: ids.Job{Started: 1, Number: 1}, Kind: kind, Number: number}, Try: try}
}

func transcript(actions []sched.Action) string {
	var words []string
	for _, action := range actions {
		switch a := action.(type) {
		case sched.Run:
			words = append(words, fmt.Sprintf("run %s on %d", short(a.Attempt), a.Worker))
		case sched.StopWorker:
			words = append(words, fmt.Sprintf("stop %d", a.Worker))
		case sched.Ended:
			words = append(words, []string{"accept ", "fail ", "kill "}[a.Outcome]+short(a.Attempt))
		case sched.Revoke:
			words = append(words, "revoke "+short(a.Attempt))
		case sched.Commit:
			words = append(words, "commit")
		case sched.Abort:
			words = append(words, "abort")
		}
	}
	return strings.Join(words, ", ")
}

// script plays pairs of an event and the actions that it must give.
func script(t *testing.T, capacity sched.Shape, steps ...any) {
	t.Helper()
	s := sched.New(capacity.Resources)
	for step := range slices.Chunk(steps, 2) {
		if got := transcript(s.Step(0, step[0].(sched.Event))); got != step[1] {
			t.Fatalf("%T%v gave %q, want %q", step[0], step[0], got, step[1])
		}
	}
}

func done(kind ids.Kind, number int) sched.Event {
	return sched.Succeeded{Attempt: attempt(kind, number, 0)}
}

func exited(worker sched.Worker) sched.Event { return sched.WorkerExited{Worker: worker} }

func TestWorkersAreReusedAndMapsGoFirst(t *testing.T) {
	script(t, shape(8192, 2),
		newJob(1, 3, 1), "run m0.0 on 1, run m1.0 on 2",
		done(ids.Map, 1), "accept m1.0, run m2.0 on 2",
		done(ids.Map, 0), "accept m0.0, run r0.0 on 1",
		done(ids.Map, 2), "accept m2.0",
		done(ids.Reduce, 0), "accept r0.0, commit, stop 2, stop 1")
}

func TestReducersWaitForSlowStart(t *testing.T) {
	job := newJob(1, 3, 1)
	job.SlowStart = 0.5
	script(t, shape(8192, 8),
		job, "run m0.0 on 1, run m1.0 on 2, run m2.0 on 3",
		done(ids.Map, 0), "accept m0.0",
		done(ids.Map, 1), "accept m1.0, run r0.0 on 1")
}

func TestMemoryLimitsSlotsAndReuseIsCapped(t *testing.T) {
	job := newJob(1, 2, 0)
	job.Reuse = 1
	script(t, shape(2047, 8),
		job, "run m0.0 on 1",
		done(ids.Map, 0), "accept m0.0, stop 1",
		exited(1), "run m1.0 on 2")
}

func TestTheLastFailureAbortsOnceNoWorkerCanWrite(t *testing.T) {
	script(t, shape(8192, 2),
		newJob(1, 3, 0), "run m0.0 on 1, run m1.0 on 2",
		exited(1), "fail m0.0, stop 1, run m0.1 on 3",
		sched.Failed{Attempt: attempt(ids.Map, 0, 1)}, "fail m0.1, stop 3, kill m1.0, stop 2",
		done(ids.Map, 1), "",
		exited(3), "",
		exited(2), "abort")
}

func TestLostOutputRunsTheMapAndTheReducersAgain(t *testing.T) {
	script(t, shape(1024, 1),
		newJob(1, 1, 2), "run m0.0 on 1",
		done(ids.Map, 0), "accept m0.0, run r0.0 on 1",
		done(ids.Reduce, 0), "accept r0.0, run r1.0 on 1",
		sched.OutputLost{Reducer: attempt(ids.Reduce, 1, 0), Map: attempt(ids.Map, 0, 0)}, "kill r1.0, stop 1, revoke r0.0, revoke m0.0",
		exited(1), "run m0.1 on 2")
}

// world plays the machine for a scheduler, and checks what it is told to do.
type world struct {
	*testing.T
	jobs     []sched.Submitted
	free     sched.Resources
	workers  map[sched.Worker]sched.Shape
	stopping map[sched.Worker]bool
	running  map[sched.Worker]ids.Attempt
	results  map[ids.Task]ids.Attempt
	ended    int
}

func (w *world) obey(action sched.Action) {
	switch a := action.(type) {
	case sched.Run:
		if a.Start {
			w.workers[a.Worker] = a.Shape
			w.free = sched.Resources{MemoryMB: w.free.MemoryMB - a.Shape.MemoryMB, Vcores: w.free.Vcores - a.Shape.Vcores}
		}
		_, busy := w.running[a.Worker]
		_, finished := w.results[a.Attempt.Task]
		if w.free.MemoryMB < 0 || w.free.Vcores < 0 || busy || finished || w.stopping[a.Worker] || w.workers[a.Worker] != a.Shape {
			w.Fatalf("%+v, with %+v free", a, w.free)
		}
		w.running[a.Worker] = a.Attempt
	case sched.StopWorker:
		w.stopping[a.Worker] = true
	case sched.Ended:
		maps.DeleteFunc(w.running, func(_ sched.Worker, attempt ids.Attempt) bool { return attempt == a.Attempt })
		if a.Outcome == sched.Success {
			w.results[a.Attempt.Task] = a.Attempt
		}
	case sched.Revoke:
		if w.results[a.Attempt.Task] != a.Attempt {
			w.Fatalf("%+v is no result", a)
		}
		delete(w.results, a.Attempt.Task)
	case sched.Commit:
		if w.ended++; len(w.resultsOf(a.Job, ids.Reduce)) != w.tasks(a.Job, ids.Reduce) || len(w.resultsOf(a.Job, ids.Map)) != w.tasks(a.Job, ids.Map) {
			w.Fatalf("%+v, with results %v", a, w.results)
		}
	case sched.Abort:
		w.ended++
	}
}

func (w *world) tasks(job ids.Job, kind ids.Kind) int { return w.jobs[job.Number-1].Phases[kind].Tasks }

func (w *world) resultsOf(job ids.Job, kind ids.Kind) (results []ids.Attempt) {
	for number := range w.tasks(job, kind) {
		if result, ok := w.results[ids.Task{Job: job, Kind: kind, Number: number}]; ok {
			results = append(results, result)
		}
	}
	return results
}

// possible returns what may happen next. A reducer cannot finish before its maps.
func (w *world) possible(faulty bool) (events []sched.Event) {
	for _, id := range slices.Sorted(maps.Keys(w.workers)) {
		attempt, busy := w.running[id]
		if w.stopping[id] || faulty {
			events = append(events, exited(id))
		}
		if !busy {
			continue
		}
		outputs := w.resultsOf(attempt.Task.Job, ids.Map)
		if attempt.Task.Kind != ids.Reduce || len(outputs) == w.tasks(attempt.Task.Job, ids.Map) {
			events = append(events, sched.Succeeded{Attempt: attempt})
		}
		if faulty {
			events = append(events, sched.Failed{Attempt: attempt})
		}
		if faulty && attempt.Task.Kind == ids.Reduce && len(outputs) > 0 {
			events = append(events, sched.OutputLost{Reducer: attempt, Map: outputs[0]})
		}
	}
	return events
}

func play(t *testing.T, seed uint64) (history []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	capacity := shape(2048+random.IntN(8192), 2+random.IntN(6)).Resources
	w := &world{T: t, free: capacity, workers: map[sched.Worker]sched.Shape{}, stopping: map[sched.Worker]bool{}, running: map[sched.Worker]ids.Attempt{}, results: map[ids.Task]ids.Attempt{}}
	s := sched.New(capacity)
	step := func(event sched.Event) {
		if exit, ok := event.(sched.WorkerExited); ok {
			gone := w.workers[exit.Worker]
			w.free = sched.Resources{MemoryMB: w.free.MemoryMB + gone.MemoryMB, Vcores: w.free.Vcores + gone.Vcores}
			delete(w.workers, exit.Worker)
		}
		actions := s.Step(time.Duration(len(history)), event)
		history = append(history, transcript(actions))
		for _, action := range actions {
			w.obey(action)
		}
	}
	for number := range 1 + random.IntN(3) {
		job := newJob(number+1, random.IntN(12), random.IntN(6))
		job.Reuse, job.SlowStart, job.Phases[ids.Sample].Tasks = random.IntN(3), float64(random.IntN(3))/2, min(job.Phases[ids.Map].Tasks, random.IntN(2))
		for kind := range job.Phases {
			job.Phases[kind].Shape, job.Phases[kind].MaxAttempts = shape(1024*(1+random.IntN(2)), 1+random.IntN(2)), 1+random.IntN(4)
		}
		w.jobs = append(w.jobs, job)
		step(job)
	}
	for !s.Done() {
		events := w.possible(random.IntN(5) == 0)
		if len(events) == 0 {
			t.Fatalf("seed %d is stuck after %q", seed, history)
		}
		step(events[random.IntN(len(events))])
	}
	if w.ended != len(w.jobs) {
		t.Fatalf("seed %d ended %d of %d jobs", seed, w.ended, len(w.jobs))
	}
	return history
}

func TestRandomFaultsEndEveryJobAndReplayAlike(t *testing.T) {
	for seed := range uint64(3000) {
		if first, second := play(t, seed), play(t, seed); !slices.Equal(first, second) {
			t.Fatalf("seed %d gave %q, then %q", seed, first, second)
		}
	}
}
