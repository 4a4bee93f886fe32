package sched_test

import (
	"fmt"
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
	job := sched.Submitted{Job: ids.Job{Started: 1, Number: number}, Inputs: make([]sched.Input, maps)}
	job.SlowStart, job.MaxHostFailures = 0.05, 3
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
		case sched.Drop:
			words = append(words, "drop "+short(a.Attempt))
		case sched.Avoid:
			words = append(words, fmt.Sprint("avoid ", a.Host))
		case sched.Commit:
			words = append(words, "commit")
		case sched.Abort:
			words = append(words, "abort")
		}
	}
	return strings.Join(words, ", ")
}

func machine(size sched.Resources) *sched.Scheduler {
	s := sched.New(0)
	s.Step(0, sched.Joined{Size: size})
	return s
}

// script plays pairs of an event and the actions that it must give. A duration is a tick at that time.
func script(t *testing.T, capacity sched.Shape, steps ...any) {
	t.Helper()
	s, now := machine(capacity.Resources), time.Duration(0)
	for step := range slices.Chunk(steps, 2) {
		if at, isTick := step[0].(time.Duration); isTick {
			now, step[0] = at, sched.Tick{}
		}
		if got := transcript(s.Step(now, step[0].(sched.Event))); got != step[1] {
			t.Fatalf("%T%v at %v gave %q, want %q", step[0], step[0], now, got, step[1])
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
		done(ids.Reduce, 0), "accept r0.0, commit, stop 1, stop 2")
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

func TestFinishedReducersRunAgainOnlyIfAMapsNewOutputDiffers(t *testing.T) {
	for digest, want := range []string{"accept m0.1, run r1.1 on 2", "revoke r0.0, accept m0.1, run r0.1 on 2"} {
		script(t, shape(1024, 1),
			newJob(1, 1, 2), "run m0.0 on 1",
			done(ids.Map, 0), "accept m0.0, run r0.0 on 1",
			done(ids.Reduce, 0), "accept r0.0, run r1.0 on 1",
			// The reducer would wait, but it has the only slot.
			sched.OutputLost{Reducer: attempt(ids.Reduce, 1, 0), Map: attempt(ids.Map, 0, 0), Waits: true}, "revoke m0.0, kill r1.0, stop 1",
			exited(1), "run m0.1 on 2",
			sched.Succeeded{Attempt: attempt(ids.Map, 0, 1), Digest: uint64(digest)}, want)
	}
}

func progressed(number int, share float64) sched.Event {
	return sched.Progressed{Attempt: attempt(ids.Map, number, 0), Share: share}
}

func TestTheTimeoutRunsFromTheLastProgress(t *testing.T) {
	job := newJob(1, 1, 0)
	job.Timeout = time.Minute
	script(t, shape(1024, 1),
		job, "run m0.0 on 1",
		59*time.Second, "",
		progressed(0, 0), "",
		118*time.Second, "",
		119*time.Second, "fail m0.0, stop 1")
}

func TestOnlyTheAllowedShareOfTasksIsDropped(t *testing.T) {
	job := newJob(1, 3, 0)
	job.Phases[ids.Map].MaxDroppedPercent = 66
	script(t, shape(1024, 1),
		job, "run m0.0 on 1",
		sched.Failed{Attempt: attempt(ids.Map, 0, 0), Fatal: true}, "fail m0.0, stop 1, drop m0.0",
		exited(1), "run m1.0 on 2",
		sched.Failed{Attempt: attempt(ids.Map, 1, 0), Fatal: true}, "fail m1.0, stop 2",
		exited(2), "abort")
}

func TestAStragglerIsCopiedUnlessItsInputIsLarger(t *testing.T) {
	for bytes, want := range map[int64]string{100: "run m1.1 on 1", 1000: ""} {
		job := newJob(1, 2, 0)
		job.Phases[ids.Map].Speculative, job.Inputs = true, []sched.Input{{Bytes: 100}, {Bytes: bytes}}
		steps := []any{
			job, "run m0.0 on 1, run m1.0 on 2",
			10 * time.Second, "",
			progressed(1, 0.1), "",
			done(ids.Map, 0), "accept m0.0",
			11 * time.Second, want,
		}
		if want != "" {
			steps = append(steps, sched.Succeeded{Attempt: attempt(ids.Map, 1, 1)}, "accept m1.1, kill m1.0, stop 2", exited(2), "commit, stop 1")
		}
		script(t, shape(8192, 3), steps...)
	}
}
