package sched_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
)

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
			events = append(events, sched.OutputLost{Reducer: attempt, Map: outputs[0], Waits: id%2 == 0})
		}
	}
	return events
}

func play(t *testing.T, seed uint64) (history []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	capacity := shape(2048+random.IntN(8192), 2+random.IntN(6)).Resources
	w := &world{T: t, free: capacity, workers: map[sched.Worker]sched.Shape{}, stopping: map[sched.Worker]bool{}, running: map[sched.Worker]ids.Attempt{}, results: map[ids.Task]ids.Attempt{}}
	s := machine(capacity)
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
