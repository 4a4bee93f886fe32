//go:build cluster

package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/testenv/clustertest"
)

func TestClusterRunsAPipelineAsOneApplicationAndResumesIt(t *testing.T) {
	b := newDiamond(t)
	y := yarnBox{b.streamBox, clustertest.Join(t, b.Box)}
	y.on.Put("in", "a\n")
	b.Write("fail-join", "")
	b.Write("stall-left", "")
	b.Write("stall-right", "")
	p := b.start("")
	b.awaitFile("ran-left")
	b.awaitFile("ran-right") // so they run side by side
	y.kill(y.logged(events.MasterStarted)[0].Host, containers.ProgramLink)
	b.remove("stall-left")
	b.remove("stall-right")
	b.wantTold(p.Exit(1), "Submitted application", 1)
	b.want("attempts of the first step", len(slices.DeleteFunc(y.logged(events.AttemptStarted), func(e events.Event) bool { return e.About().Number != 1 })), 1)

	b.remove("fail-join")
	b.runs(0, "", "join")
	y.on.Download("out")
	b.wantFinished()
	b.want("data between steps", strings.Join(y.on.Names(".rackfold/data"), " "), "")
	b.wantTold(b.runs(0, "", ""), "Submitted application", 0)
	y.on.Must(y.on.HDFS.Remove(y.on.URI("in")))
	y.on.Put("in", "a\r")
	b.runs(0, "", "join left right top")
}
