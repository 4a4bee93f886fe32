package sim_test

import (
	"flag"
	"io"
	"math"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/insight/sim"
	"github.com/rackfold/rackfold/internal/settings"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds to hold the built-in scenarios to their targets on")

func builtIn(t *testing.T, name string) sim.Scenario {
	t.Helper()
	text, err := sim.Text(name)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(text))
}

func parse(t *testing.T, text string) sim.Scenario {
	t.Helper()
	scenario, err := sim.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

func simulate(t *testing.T, scenario sim.Scenario, seed uint64, changes settings.Settings) sim.Result {
	t.Helper()
	scenario.Settings = scenario.Settings.With(changes)
	result, err := sim.Simulate(t.Context(), sim.Run{Scenario: scenario, Seed: seed, Started: 1, Log: events.NewLog(io.Discard, func(events.Event) {})})
	if err != nil || result.Warnings != nil {
		t.Fatalf("seed %d: %v %q", seed, err, result.Warnings)
	}
	return result
}

func TestTheDefaultPolicyMeetsItsTargets(t *testing.T) {
	wantLocal := map[string]float64{"three-racks": 0.99, "small-jobs": 0.95}
	for _, name := range sim.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario, worst, leastLocal := builtIn(t, name), 0.0, 1.0
			for seed := uint64(1); seed <= *seeds; seed++ {
				best := math.Inf(1)
				for _, policy := range []string{"none", "capacity", "fair"} {
					best = min(best, simulate(t, scenario, seed, settings.Settings{settings.LocalityPolicy.Name: policy}).Seconds)
				}
				auto := simulate(t, scenario, seed, nil)
				if worst, leastLocal = max(worst, auto.Seconds/best), min(leastLocal, auto.NodeLocal); auto.Seconds > 1.02*best || auto.NodeLocal < wantLocal[name] {
					t.Errorf("seed %d: %.3f times the best other policy's time, and %.3f node-local", seed, auto.Seconds/best, auto.NodeLocal)
				}
			}
			t.Logf("at worst %.3f times the best other policy's time, and %.4f node-local", worst, leastLocal)
		})
	}
}

func TestSpeculationHalvesAJobWithASlowNode(t *testing.T) {
	scenario := builtIn(t, "stragglers")
	for seed := uint64(1); seed <= *seeds; seed++ {
		with := simulate(t, scenario, seed, nil)
		without := simulate(t, scenario, seed, settings.Settings{settings.MapSpeculative.Name: "false", settings.ReduceSpeculative.Name: "false"})
		if t.Logf("%.1f s, and %.1f s without", with.Seconds, without.Seconds); 2*with.Seconds > without.Seconds {
			t.Errorf("seed %d misses that", seed)
		}
	}
}
