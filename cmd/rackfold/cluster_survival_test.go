//go:build cluster

package main

import (
	"slices"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/testenv/cluster"
)

const survivalMaps = 8

// survive strikes while a sort's reducers are at work. strike gets the master's host, and another with a reducer.
func survive(t *testing.T, options string, strike func(b yarnBox, master, other string)) yarnBox {
	b := newYARNBox(t)
	sorted := b.putKeys(survivalMaps)
	p := b.start(options + noCopies + "-Dmapreduce.reduce.memory.mb=3000 -totalOrder -numReduceTasks 3 -mapper cat" + b.gated("reducer"))
	hosts := b.awaitGate(3)
	master := b.logged(events.MasterStarted)[0].Host
	strike(b, master, slices.DeleteFunc(hosts, func(host string) bool { return host == master })[0])
	b.Write("go", "")
	p.Exit(0)
	b.on.Download("out").WantOutput("out", sorted)
	b.wantCleared("in", "out")
	return b
}

func (b yarnBox) kill(host, text string) {
	b.t.Helper()
	if b.on.Cluster.Kill(host, text) == 0 {
		b.t.Fatalf("%s has no process %q", host, text)
	}
}

func TestClusterJobsSurviveAKilledContainer(t *testing.T) {
	for name, options := range map[string]string{"with the shuffle service": "", "without": "-Drackfold.shuffle.service=false"} {
		t.Run(name, func(t *testing.T) {
			b := survive(t, options, func(b yarnBox, _, other string) { b.kill(other, containers.ProgramLink) })
			b.want("a reducer ran again", attemptsOf(ids.Reduce, b.logged(events.AttemptStarted)) > 3, true)
		})
	}
}

func TestClusterJobsSurviveAKilledMasterAndKeepFinishedTasks(t *testing.T) {
	b := survive(t, "", func(b yarnBox, master, _ string) {
		b.on.Await("the maps are in the log", func() bool { return attemptsOf(ids.Map, b.logged(events.AttemptSucceeded)) == survivalMaps })
		b.kill(master, containers.ProgramLink)
	})
	b.want("masters", len(b.logged(events.MasterStarted)), 2)
	b.want("map attempts", attemptsOf(ids.Map, b.logged(events.AttemptStarted)), survivalMaps)
}

func TestClusterJobsSurviveAKilledDataNode(t *testing.T) {
	b := survive(t, "", func(b yarnBox, _, other string) {
		b.on.Revive(other, cluster.DataNode)
		b.kill(other, cluster.DataNode)
	})
	b.want("at most one more try for each", attemptsOf(ids.Reduce, b.logged(events.AttemptStarted)) <= 6, true)
}

func TestClusterJobsSurviveAKilledNodeManager(t *testing.T) {
	b := survive(t, "", func(b yarnBox, _, other string) {
		b.on.Revive(other, cluster.NodeManager)
		b.kill(other, cluster.NodeManager)
		b.kill(other, containers.ProgramLink)
	})
	b.want("a reducer ran again", attemptsOf(ids.Reduce, b.logged(events.AttemptStarted)) > 3, true)
}
