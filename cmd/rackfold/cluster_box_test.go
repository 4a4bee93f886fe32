//go:build cluster

package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/testenv/clustertest"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

const (
	inContainers = "-Dmapreduce.job.ubertask.enable=false"
	smallBlocks  = "dfs.blocksize=1m"
	noCopies     = " -Dmapreduce.map.speculative=false -Dmapreduce.reduce.speculative=false "
)

// yarnBox runs jobs on the cluster. Its nodes share this machine's files, so their commands can use $BOX.
type yarnBox struct {
	streamBox
	on *clustertest.Box
}

func newYARNBox(t *testing.T, files ...string) yarnBox {
	b := newStreamBox(t, files...)
	return yarnBox{b, clustertest.Join(t, b.Box)}
}

func (b yarnBox) start(options string, more ...string) *sandbox.Process {
	b.t.Helper()
	return b.streamBox.start(options, append(more, "-cmdenv", "BOX="+b.Dir)...)
}

func (b yarnBox) run(status int, options string, more ...string) *sandbox.Process {
	b.t.Helper()
	return b.start(options, more...).Exit(status)
}

// tool runs another verb, and returns its stdout.
func (b yarnBox) tool(line string) string {
	b.t.Helper()
	return b.Run(0, strings.Fields(line)...).Out.String()
}

func (b yarnBox) wantIn(text string, parts ...string) {
	b.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// putKeys writes "in", of so many blocks, and returns its lines in order.
func (b yarnBox) putKeys(blocks int, settings ...string) string {
	random, lines := rand.New(rand.NewPCG(1, 2)), make([]string, blocks<<20/64)
	for i := range lines {
		lines[i] = fmt.Sprintf("%016x\t%046d\n", random.Uint64(), i)
	}
	b.on.Put("in", strings.Join(lines, ""), append(settings, smallBlocks)...)
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// lastJob returns the id of the user's latest run.
func (b yarnBox) lastJob() string { return slices.Max(b.on.Names(".rackfold/jobs")) }

// lastApplication returns YARN's id for that run.
func (b yarnBox) lastApplication() string {
	return slices.Max(regexp.MustCompile(`application_\d+_\d+`).FindAllString(b.page("ws/v1/cluster/apps?user="+b.on.User), -1))
}

// page returns one of the ResourceManager's.
func (b yarnBox) page(path string) string {
	b.t.Helper()
	page, err := http.Get("http://master:8088/" + path)
	b.Must(err)
	shown, err := io.ReadAll(page.Body)
	b.Must(errors.Join(err, page.Body.Close()))
	b.want("the status of "+path, page.StatusCode, http.StatusOK)
	return string(shown)
}

// logged returns that run's events of some types.
func (b yarnBox) logged(types ...events.Type) (found []events.Event) {
	b.t.Helper()
	for event, err := range events.Read(strings.NewReader(b.on.Get(".rackfold/jobs/" + b.lastJob() + "/events.jsonl"))) {
		if b.Must(err); slices.Contains(types, event.Type) {
			found = append(found, event)
		}
	}
	return found
}

// gated returns the options for a stage that copies its input, and ends only once the file "go" exists.
func (b yarnBox) gated(role string) string {
	return b.script(role, `cat; touch "$BOX/at-$(hostname)-$mapreduce_task_attempt_id"; until [ -e "$BOX/go" -o ! -d "$BOX" ]; do sleep 0.1; done`)
}

// awaitGate returns the hosts of the attempts that are at it, once there are enough.
func (b yarnBox) awaitGate(attempts int) []string {
	b.t.Helper()
	b.on.Await("attempts are at the gate", func() bool { return len(b.Glob("at-*")) >= attempts })
	hosts := map[string]bool{}
	for _, name := range b.Glob("at-*") {
		hosts[strings.Split(name, "-")[1]] = true
	}
	return slices.Sorted(maps.Keys(hosts))
}

func (b yarnBox) wantCleared(left ...string) {
	b.t.Helper()
	b.on.Await("the run's folder is gone", func() bool { return len(b.on.Names(".rackfold/running")) == 0 })
	b.want("the home folder", fmt.Sprint(b.on.Names(".")), fmt.Sprint(append([]string{".rackfold"}, left...)))
}
