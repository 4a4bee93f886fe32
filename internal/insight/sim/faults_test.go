package sim_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/sim"
)

// faultSchedule is a small cluster on which anything may happen, until it stops.
func faultSchedule(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...any) any { return choices[random.IntN(len(choices))] }
	racks, perRack := 1+random.IntN(3), 1+random.IntN(3)
	text := fmt.Sprintf("racks: %d\nnodesPerRack: %d\nslots: %d\ntenants: {busy: %v, taskSeconds: 5}\njobs:\n", racks, perRack, 1+random.IntN(3), pick(0, 0, 0.5))
	for range 1 + random.IntN(2) {
		text += fmt.Sprintf("  - {inputGB: %.2f, reducers: %d, mapMBps: 40, varies: %v}\n", 0.1+1.5*random.Float64(), random.IntN(6), pick(true, false))
	}
	text += "faults:\n"
	for range 1 + random.IntN(8) {
		text += fmt.Sprintf("  - {kind: %s, node: node%02d, atSeconds: %.1f, forSeconds: %d}\n",
			pick("dies", "fails", "corrupts", "corrupts", "hangs", "crashes"), 1+random.IntN(racks*perRack), 25*random.Float64(), 1+random.IntN(20))
	}
	return text + fmt.Sprintf(`settings:
  rackfold.locality.policy: %v
  dfs.replication: %v
  mapreduce.task.timeout: 20000
  mapreduce.map.maxattempts: %v
  mapreduce.reduce.maxattempts: %[3]v
  mapreduce.map.failures.maxpercent: %v
  mapreduce.map.speculative: %v
  mapreduce.job.reduce.slowstart.completedmaps: %v
  mapred.job.reuse.jvm.num.tasks: %v
`, pick("auto", "none", "capacity", "fair"), pick(1, 3), pick(2, 4, 1000), pick(0, 0, 40), pick(true, false), pick(0, 0.05, 1), pick(-1, 1, 3))
}

// auditor knows only the event log, and what each reducer read.
type auditor struct {
	t        *testing.T
	scenario sim.Scenario
	plans    map[ids.Job]*events.Plan
	running  map[ids.Attempt]bool
	results  map[ids.Task]ids.Attempt
	dropped  map[ids.Task]bool
	read     map[ids.Attempt][]uint64
	seen     map[events.Type]int
}

func (a *auditor) hear(e events.Event) {
	a.seen[e.Type]++
	switch e.Type {
	case events.JobSubmitted:
		a.plans[e.Job] = e.Plan
	case events.AttemptStarted:
		a.running[e.Attempt] = true
	case events.AttemptSucceeded, events.TaskDropped:
		if earlier, has := a.results[e.Attempt.Task]; has {
			a.t.Errorf("both %s and %s are in the result", earlier, e.Attempt)
		}
		a.results[e.Attempt.Task], a.dropped[e.Attempt.Task] = e.Attempt, e.Type == events.TaskDropped
		delete(a.running, e.Attempt)
	case events.AttemptFailed, events.AttemptKilled:
		delete(a.running, e.Attempt)
	case events.AttemptRevoked:
		if a.results[e.Attempt.Task] != e.Attempt {
			a.t.Errorf("%s is revoked, but is no result", e.Attempt)
		}
		delete(a.results, e.Attempt.Task)
	case events.JobSucceeded:
		a.checkResult(e.Job)
	case events.JobFailed:
		if a.scenario.Settings["mapreduce.map.maxattempts"] == "1000" {
			a.t.Errorf("%s failed, though the faults stop: %s", e.Job, e.Error)
		}
	default:
	}
}

func (a *auditor) checkResult(job ids.Job) {
	result := func(kind ids.Kind, number int) ids.Attempt {
		attempt, has := a.results[ids.Task{Job: job, Kind: kind, Number: number}]
		if !has {
			a.t.Errorf("%s has no result for %s%d", job, kind.Letter(), number)
		}
		return attempt
	}
	digests := make([]uint64, len(a.plans[job].Splits))
	for number := range digests {
		if m := result(ids.Map, number); a.dropped[m.Task] {
			continue
		} else if digests[number] = 1; a.scenario.Jobs[job.Number-1].Varies {
			digests[number] += uint64(m.Try)
		}
	}
	for number := range a.plans[job].Reduces {
		if reducer := result(ids.Reduce, number); !slices.Equal(a.read[reducer], digests) {
			a.t.Errorf("%s read %v, but the maps' results are %v", reducer, a.read[reducer], digests)
		}
	}
	for attempt := range a.running {
		if attempt.Task.Job == job {
			a.t.Errorf("%s still runs at the commit", attempt)
		}
	}
}

func TestSeededFaults(t *testing.T) {
	t.Parallel()
	seen := map[events.Type]int{}
	for seed := range 3000 * *seeds {
		a := &auditor{
			t, parse(t, faultSchedule(seed)), map[ids.Job]*events.Plan{}, map[ids.Attempt]bool{},
			map[ids.Task]ids.Attempt{}, map[ids.Task]bool{}, map[ids.Attempt][]uint64{}, seen,
		}
		onReduced := func(reducer ids.Attempt, digests []uint64) { a.read[reducer] = digests }
		// Simulate fails if a job does not end.
		if _, err := sim.Simulate(t.Context(), sim.Run{Scenario: a.scenario, Seed: seed, Started: 1, Log: events.NewLog(io.Discard, a.hear), OnReduced: onReduced}); err != nil || t.Failed() {
			t.Fatalf("seed %d: %v\n%s", seed, err, faultSchedule(seed))
		}
	}
	for _, what := range []events.Type{events.AttemptFailed, events.AttemptKilled, events.AttemptRevoked, events.TaskDropped, events.HostAvoided, events.HostLost, events.JobFailed} {
		if seen[what] < 50 {
			t.Errorf("the schedules brought %s only %d times", what, seen[what])
		}
	}
}

func TestASeedReplaysARun(t *testing.T) {
	for seed := range uint64(100) {
		var logs [2]bytes.Buffer
		for i := range logs {
			if _, err := sim.Simulate(t.Context(), sim.Run{Scenario: parse(t, faultSchedule(seed)), Seed: seed, Started: 1, Log: events.NewLog(&logs[i], func(events.Event) {})}); err != nil {
				t.Fatal(err)
			}
			_, _ = logs[i].ReadString('\n') // the log's start has the real time
		}
		if logs[0].String() != logs[1].String() {
			t.Fatalf("seed %d gave two logs", seed)
		}
	}
}
