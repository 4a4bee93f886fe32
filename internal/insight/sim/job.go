package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/ids"
)

type job struct {
	Job
	w         *world
	id        ids.Job
	ledger    *driver.Ledger
	submitted time.Duration
	ended     bool

	pieces []topology.Piece
	packs  []topology.Pack // by map
	inputs []sched.Input
	// outputs has each map's result, or nil, and announced all that there have been.
	outputs, announced []*output
	reducers           []*attempt // those that run
	shuffled           float64    // all maps' bytes
	reduceTotal        float64    // of ReduceBytes
}

// output is a map's. That of one that was dropped has no node.
type output struct {
	attempt ids.Attempt
	node    *node
	epoch   int
	bytes   float64
	digest  uint64
}

func (w *world) planJobs() {
	nn := w.newNameNode()
	for series, spec := range w.Jobs {
		for i := range spec.Count {
			w.due++
			w.after(seconds(float64(i)*spec.EverySeconds), func() {
				j := &job{Job: spec, w: w, id: ids.Job{Started: w.Started, Number: len(w.jobs) + 1}, submitted: w.now}
				w.jobs, w.due, w.running, w.activeAt = append(w.jobs, j), w.due-1, w.running+1, max(w.activeAt, w.now)
				random := w.random("input", series, i)
				for _, size := range w.pieceSizes(spec) {
					j.pieces = append(j.pieces, topology.Piece{Bytes: size, Hosts: nn.place(random, w.nodeIndex(spec.Writer))})
				}
				j.submit()
			})
		}
	}
}

func (w *world) pieceSizes(spec Job) (sizes []int64) {
	if len(spec.MapBytes) > 0 {
		return spec.MapBytes
	}
	for left, size := max(int64(spec.InputGB*1e9), 1), w.pieceBytes(spec); left > 0; left -= size {
		sizes = append(sizes, min(left, size))
	}
	return sizes
}

func (j *job) submit() {
	w := j.w
	for _, bytes := range j.ReduceBytes {
		j.reduceTotal += float64(bytes)
	}
	if block := w.pieceBytes(Job{}); w.pieceBytes(j.Job) < block {
		j.packs = w.hosts.Pack(j.pieces, block)
	} else {
		for i, piece := range j.pieces {
			j.packs = append(j.packs, topology.Pack{Pieces: []int{i}, Piece: piece})
		}
	}
	plan := &events.Plan{Name: j.Name, Reduces: j.Reducers, Settings: w.Settings.Masked()}
	var start int64
	for order, pack := range j.packs {
		input := sched.Input{Bytes: pack.Bytes}
		for _, h := range pack.Hosts {
			input.Hosts = append(input.Hosts, sched.Host(h))
		}
		j.inputs = append(j.inputs, input)
		plan.Splits = append(plan.Splits, events.Split{File: "hdfs:///simulated", Start: start, Length: pack.Bytes, Order: order})
		start += pack.Bytes
	}
	j.outputs, j.shuffled = make([]*output, len(j.packs)), float64(start)*j.Shuffle
	spec := sched.Submitted{Job: j.id, Inputs: j.inputs, Options: driver.Options(w.Settings)}
	for kind, tasks := range [...]int{ids.Map: len(j.packs), ids.Reduce: j.Reducers} {
		phase := driver.Phase(ids.Kind(kind), w.Settings)
		phase.Tasks, phase.Shape = tasks, sched.Shape{Resources: slot}
		spec.Phases[kind] = phase
	}
	j.ledger = driver.Open(w.Log, w.hosts, spec, plan)
	w.tell(spec)
}

// partition returns a reducer's share of the maps' output. The first is Skew times the others.
func (j *job) partition(reducer int) float64 {
	if j.reduceTotal > 0 {
		return float64(j.ReduceBytes[reducer]) / j.reduceTotal
	}
	share := 1 / (float64(j.Reducers-1) + j.Skew)
	if reducer == 0 {
		share *= j.Skew
	}
	return share
}

func (j *job) announce(out *output) {
	j.outputs[out.attempt.Task.Number], j.announced = out, append(j.announced, out)
	for _, reducer := range j.reducers {
		reducer.wake()
	}
}

func (j *job) revoke(revoke sched.Revoke) {
	if revoke.Attempt.Task.Kind == ids.Map {
		j.outputs[revoke.Attempt.Task.Number] = nil
	}
	why := ""
	if revoke.Cause == sched.Reported {
		why = "a reducer could not fetch its output"
	}
	j.ledger.Revoked(revoke, why)
}

func (j *job) drop(drop sched.Drop) {
	if j.ledger.Dropped(drop, "it failed too often"); drop.Attempt.Task.Kind == ids.Map {
		j.announce(&output{attempt: drop.Attempt})
	}
}

func (j *job) forget(reducer *attempt) {
	j.reducers = slices.DeleteFunc(j.reducers, func(other *attempt) bool { return other == reducer })
}

func (j *job) end(how events.Type, why string) {
	w := j.w
	j.ledger.RecordProgress()
	w.Log.Record(events.Event{Type: how, Job: j.id, Counters: j.ledger.Counters, Error: why})
	if why != "" {
		w.result.Warnings = append(w.result.Warnings, fmt.Sprintf("%s failed at %v: %s", j.id, w.now, why))
	}
	w.result.Seconds += (w.now - j.submitted).Seconds()
	j.ended, w.running = true, w.running-1
}
