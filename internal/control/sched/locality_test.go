package sched_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
)

func cluster(hosts, perRack, slots int) *sched.Scheduler {
	s := sched.New(time.Second)
	for h := range hosts {
		s.Step(0, sched.Joined{Rack: fmt.Sprint(h / perRack), Size: shape(1024*slots, slots).Resources})
	}
	return s
}

func jobOn(policy sched.Policy, replicas ...[]sched.Host) sched.Submitted {
	job := newJob(1, len(replicas), 0)
	job.Delay = sched.Delay{Policy: policy, NodeOffers: 40, RackOffers: -1, NodeWait: 3 * time.Second, RackWait: 6 * time.Second}
	for i, hosts := range replicas {
		job.Inputs[i] = sched.Input{Bytes: 128 << 20, Hosts: hosts}
	}
	return job
}

func runs(actions []sched.Action) (found []sched.Run) {
	for _, action := range actions {
		if run, ok := action.(sched.Run); ok {
			found = append(found, run)
		}
	}
	return found
}

func TestTasksThatAllPreferOneHostSpreadAfterOneWait(t *testing.T) {
	for policy, limit := range map[sched.Policy]time.Duration{sched.None: 0, sched.Capacity: 2 * time.Second, sched.Fair: 9 * time.Second, sched.Auto: 9 * time.Second} {
		s := cluster(100, 20, 1)
		busy := len(runs(s.Step(0, jobOn(policy, slices.Repeat([][]sched.Host{{0}}, 500)...))))
		if (busy == 100) != (policy == sched.None) {
			t.Errorf("policy %d starts %d at once", policy, busy)
		}
		for now := time.Duration(0); now <= limit; now += 250 * time.Millisecond {
			busy += len(runs(s.Step(now, sched.Tick{})))
		}
		if busy != 100 {
			t.Errorf("policy %d has %d of 100 workers busy after %v", policy, busy, limit)
		}
	}
}

func TestAutoFindsTheAssignmentThatGreedMisses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		// Each map has a host of its own, among others.
		var replicas [][]sched.Host
		for _, own := range random.Perm(20) {
			replicas = append(replicas, slices.Compact([]sched.Host{sched.Host(random.IntN(20)), sched.Host(own)}))
		}
		if started := runs(cluster(20, 5, 1).Step(0, jobOn(sched.Auto, replicas...))); len(started) != 20 || slices.ContainsFunc(started, func(r sched.Run) bool { return r.Locality != sched.NodeLocal }) {
			t.Fatalf("%v gave %v", replicas, started)
		}
	}
}

func TestAHostWithManyFailuresIsAvoided(t *testing.T) {
	s, job := cluster(3, 3, 1), newJob(1, 10, 0)
	job.Phases[ids.Map].MaxAttempts = 4
	onBad, failures := runs(s.Step(0, job))[:1], 0
	for ; len(onBad) > 0; failures++ {
		s.Step(0, sched.Failed{Attempt: onBad[0].Attempt})
		onBad = runs(s.Step(0, exited(onBad[0].Worker)))
	}
	if failures != job.MaxHostFailures {
		t.Errorf("the host got %d attempts", failures)
	}
}

// BenchmarkScale runs a job with 100 maps for each node. Each map reports once and ends, and nodes tick by.
func BenchmarkScale(b *testing.B) {
	for _, hosts := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(hosts, " nodes"), func(b *testing.B) {
			random, replicas := rand.New(rand.NewPCG(1, 1)), make([][]sched.Host, 100*hosts)
			for i := range replicas {
				second := random.IntN(hosts)
				replicas[i] = []sched.Host{sched.Host(random.IntN(hosts)), sched.Host(second), sched.Host(second ^ 1)}
			}
			job := jobOn(sched.Auto, replicas...)
			job.Timeout, job.RampUp, job.Phases[ids.Map].Speculative, job.Phases[ids.Reduce].Tasks = time.Hour, 0.5, true, hosts/10
			events := 0
			for b.Loop() {
				events += drain(b, cluster(hosts, 40, 4), job, 10*time.Second/time.Duration(4*hosts))
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
			b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
		})
	}
}

// drain ends an attempt at each interval, the oldest first, and reducers last.
func drain(b *testing.B, s *sched.Scheduler, job sched.Submitted, interval time.Duration) (events int) {
	var now, ticked time.Duration
	var running [ids.Kinds][]ids.Attempt
	var stopping []sched.Worker
	step := func(event sched.Event) {
		events++
		for _, action := range s.Step(now, event) {
			switch a := action.(type) {
			case sched.Run:
				running[a.Attempt.Task.Kind] = append(running[a.Attempt.Task.Kind], a.Attempt)
			case sched.StopWorker:
				stopping = append(stopping, a.Worker)
			case sched.Abort:
				b.Fatal("the job failed")
			}
		}
	}
	maps := 0
	for step(job); !s.Done(); now += interval {
		kind := ids.Map
		if len(running[kind]) == 0 && maps >= len(job.Inputs) {
			kind = ids.Reduce
		}
		if queue := running[kind]; len(queue) > 0 {
			running[kind], maps = queue[1:], maps+1
			step(sched.Progressed{Attempt: queue[0], Share: 0.9})
			step(sched.Succeeded{Attempt: queue[0]})
		}
		for ; len(stopping) > 0; stopping = stopping[1:] {
			step(exited(stopping[0]))
		}
		if now-ticked >= 250*time.Millisecond {
			ticked = now
			step(sched.Tick{})
		}
	}
	return events
}
