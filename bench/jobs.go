package main

import (
	"slices"
	"time"

	"github.com/rackfold/rackfold/bench/internal/verify"
)

// A job is one task, as each side would do it, and what Rackfold aims for.
type job struct {
	name     string
	input    input
	rules    verify.Rules
	scripts  map[string]string // by name; each side finds them in the run's folder
	rackfold side
	peers    []side
	targets  []target
	// control is another job of Rackfold's, which takes turns with the sides.
	control *job
	// ownTime, after a run of Rackfold's, returns the CPU time that no engine could have saved.
	ownTime func(h *harness, inputs []string) (time.Duration, error)
	cores   int // if not the benchmark's
	// onCluster is set if the sides find the input on HDFS, and packed if their output is not plain text.
	onCluster, packed bool
}

func (j job) String() string { return j.name }

// sides lists Rackfold first.
func (j job) sides() []side { return append([]side{j.rackfold}, j.peers...) }

func (j job) against(more ...side) job {
	j.peers = slices.Concat(j.peers, more)
	return j
}

func (j job) aimingAt(targets ...target) job {
	j.targets = targets
	return j
}

// beside adds a control, under a name that says how it differs, and the targets that refer to it.
func (j job) beside(name string, control job, targets ...target) job {
	control.name = name
	j.control, j.targets = &control, slices.Concat(j.targets, targets)
	return j
}

var allJobs = slices.Concat(wordCountJobs, sortJobs, []job{joinJob, secondarySortJob, groupByJSONJob, groupByCSVJob}, streamingJobs, formatJobs)

var (
	goJobTargets     = []target{timesFastestPeer(2), timesPeer(8, hadoopEngine)}
	streamingTargets = []target{timesPeer(4, hadoopEngine)}
	// queryTargets are for the jobs that only SQL engines are given.
	queryTargets = []target{timesPeer(2, sparkEngine), timesPeer(1, duckDBEngine)}
)
