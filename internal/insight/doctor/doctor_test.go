package doctor_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/insight/sim"
	"github.com/rackfold/rackfold/internal/wire"
)

func simulate(t *testing.T, text string, options ...string) *model.Job {
	t.Helper()
	scenario, err := sim.Parse([]byte(text))
	for _, option := range options {
		if key, value, _ := strings.Cut(strings.TrimPrefix(option, "-D "), "="); err == nil {
			err = scenario.Settings.Set(key, value)
		}
	}
	run := model.New(1)
	if err == nil {
		_, err = sim.Simulate(t.Context(), sim.Run{Scenario: scenario, Seed: 1, Started: 1, Log: events.NewLog(io.Discard, run.Hear)})
	}
	if err != nil {
		t.Fatal(err)
	}
	return run.Jobs[0]
}

// flatten puts each finding's causes after it.
func flatten(findings []doctor.Finding) (names []string, fixes map[string][]string) {
	fixes = map[string][]string{}
	for _, f := range findings {
		for _, f := range append([]doctor.Finding{f}, f.Causes...) {
			names, fixes[f.Name] = append(names, f.Name), f.Fix
		}
	}
	return names, fixes
}

const (
	cluster = "racks: 3\nnodesPerRack: 4\nuplinkGbps: 1\n"
	scan    = "jobs: [{inputGB: 40, mapMBps: 50, shuffle: 0.01, reducers: 0}]\n"
	oneWave = "jobs: [{inputGB: 5.5, mapMBps: 10, reducers: 0}]\n"
	crowded = "racks: 4\nnodesPerRack: 10\nuplinkGbps: 1\ntenants: {busy: 1, trafficMBps: 20}\njobs: [{inputGB: 2, mapMBps: 25, reducers: 0}]\n"
	uneven  = "nodes: {node01: {data: 5}, node02: {data: 5}, node12: {data: 0}}\n"
)

func TestTheAdviceShortensASimulatedJob(t *testing.T) {
	for _, c := range []struct {
		scenario string
		want     []string // the last one's advice is taken
		mended   string   // stands in for advice that is not a -D
	}{
		{cluster + "jobs: [{inputGB: 100, mapMBps: 25, shuffle: 0.02, reducers: 96}]\nsettings: {yarn.app.mapreduce.am.job.reduce.rampup.limit: 0.5}", []string{"early-reducers"}, ""},
		{cluster + scan + "nodes: {node07: {slowdown: 10}}\nsettings: {mapreduce.map.speculative: false}", []string{"slow-host"}, ""},
		{cluster + oneWave + "nodes: {node07: {slowdown: 10}}", []string{"slow-host"}, cluster + oneWave + "nodes: {node07: {slots: 0}}"},
		{cluster + scan + uneven + "settings: {dfs.replication: 1}", []string{"locality", "one-replica"}, cluster + scan + uneven},
		{cluster + scan + "blockMB: 2", []string{"small-blocks"}, cluster + scan},
		{crowded + "settings: {rackfold.locality.policy: none}", []string{"locality", "delay"}, ""},
		{crowded + "topology: false\nsettings: {rackfold.locality.policy: none}", []string{"locality", "no-topology", "delay"}, crowded},
		{cluster + scan + "nodes: {node01: {slots: 0, data: 9}}\nsettings: {dfs.replication: 1}", []string{"locality", "one-replica", "no-nodemanager"}, cluster + scan},
		{cluster + scan + "tenants: {busy: 1, taskSeconds: 900}", []string{"full-queue"}, cluster + scan},
	} {
		last := c.want[len(c.want)-1]
		t.Run(last, func(t *testing.T) {
			faulty := simulate(t, c.scenario)
			names, fixes := flatten(doctor.Examine(faulty, nil))
			if !slices.Equal(names, c.want) {
				t.Fatalf("got %q, want %q", names, c.want)
			}
			scenario, options := c.scenario, fixes[last]
			if c.mended != "" {
				scenario, options = c.mended, nil
			}
			mended := simulate(t, scenario, options...)
			if t.Logf("%.1f s, then %.1f s", faulty.Seconds(), mended.Seconds()); mended.Seconds() > 0.9*faulty.Seconds() {
				t.Error("the advice does not help")
			}
		})
	}
}

func TestHealthyClustersGetNoFinding(t *testing.T) {
	for _, scenario := range []string{cluster + scan, crowded, cluster + "jobs: [{inputGB: 60, reducers: 48}]"} {
		if found := doctor.Examine(simulate(t, scenario), nil); len(found) > 0 {
			t.Errorf("%s: %s", scenario, doctor.Text(found))
		}
	}
}

func TestTopologyComesBeforeReplicas(t *testing.T) {
	hosts := []events.Host{
		{Name: "a", Address: "10.0.0.1", Rack: "/r1", DataRack: "/r2", MemoryMB: 1},
		{Name: "b\x1b[2J", Address: "10.0.0.2", DataRack: "/default-rack"},
	}
	input := doctor.Input{Hosts: hosts, Blocks: []doctor.Block{{File: "hdfs://n/a b", Bytes: 9, Hosts: []string{hosts[1].Name}}, {File: "hdfs://n/lost", Bytes: 1}}}
	found := input.Check()
	if names, _ := flatten(found); !slices.Equal(names, []string{"default-rack", "racks-disagree", "one-replica", "dead-nodes", "no-nodemanager"}) {
		t.Errorf("got %q", names)
	}
	if text := doctor.Text(found); strings.Contains(text, "\x1b") || !strings.Contains(text, "rackfold fs -setrep -w 3 'hdfs://n/a b'\n") {
		t.Errorf("got %q", text)
	}
}

func TestAHostThatIsFetchingTheProgramIsNotSlow(t *testing.T) {
	j := simulate(t, cluster+oneWave+"nodes: {node07: {slowdown: 10}}")
	for _, a := range j.Attempts {
		a.Unheard = a.State() == model.Killed
	}
	if found := doctor.Examine(j, nil); len(found) > 0 {
		t.Error(doctor.Text(found))
	}
}

func TestFindingsThatTheSimulatorCannotCause(t *testing.T) {
	run, id, now := model.New(1), ids.Job{Started: 1, Number: 1}, time.Unix(100, 0)
	hear := func(event events.Event) {
		event.Time, now = now, now.Add(time.Second)
		run.Hear(event)
	}
	hear(events.Event{Type: events.MasterStarted, Submitted: time.Unix(40, 0)})
	hear(events.Event{Type: events.JobSubmitted, Job: id})
	peak := counters.Set{}
	peak.Add(counters.PeakPhysicalMemory.Of(ids.Map), 100<<20)
	for try := range 4 {
		end := events.Event{Type: events.AttemptFailed, Error: "its worker could not start: no space left", Work: &wire.Work{Unheard: true}}
		if try == 3 {
			end = events.Event{Type: events.AttemptSucceeded, Counters: peak, Work: &wire.Work{CommandBytes: 900 << 20}}
		}
		end.Attempt = ids.Attempt{Task: ids.Task{Job: id, Kind: ids.Map}, Try: try}
		hear(events.Event{Type: events.AttemptStarted, Attempt: end.Attempt})
		hear(end)
	}
	if names, _ := flatten(doctor.Examine(run.Jobs[0], nil)); !slices.Equal(names, []string{"master-limit", "failing-starts", "tight-memory"}) {
		t.Errorf("got %q", names)
	}
}
