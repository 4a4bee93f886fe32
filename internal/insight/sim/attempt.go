package sim

import (
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	// taskTime is what an attempt takes before its first byte.
	taskTime = 50 * time.Millisecond
	// giveUpTime is how long a reader tries a node that has died.
	giveUpTime = 3 * time.Second
	// jitter is how far a task's speed may lie from the job's.
	jitter = 0.1
)

type attempt struct {
	*job
	id     ids.Attempt
	worker *worker
	// halted is set once it has ended, hung or lost its node.
	halted  bool
	failure string
	// inputAt is when it had read or fetched all.
	begunAt, inputAt time.Duration

	// Its share is done, and what its legs have made of their weights.
	done     float64
	legs     []leg
	reported float64
	*copier  // a reducer's
}

type leg struct {
	*flow
	bytes, weight float64
}

func (w *world) startAttempt(run sched.Run) {
	j, n := w.job(run.Attempt.Task.Job), w.cluster[run.Host]
	if run.Start {
		w.workers[run.Worker] = &worker{id: run.Worker, node: n, readyAt: w.now + startTime}
		n.workers = append(n.workers, w.workers[run.Worker])
		w.Log.Record(events.Event{Type: events.WorkerStarted, Worker: int(run.Worker), Host: nodeName(int(n.id))})
	}
	a := &attempt{job: j, id: run.Attempt, worker: w.workers[run.Worker], halted: n.dead}
	w.attempts[a.id], a.worker.attempt = a, a
	j.ledger.Started(run)
	begin := a.beginReduce
	if a.id.Task.Kind == ids.Map {
		w.placed[w.locality(j.inputs[a.id.Task.Number].Hosts, n)]++
		begin = func() { a.read(j.packs[a.id.Task.Number].Pieces) }
	}
	a.later(max(a.worker.readyAt-w.now, 0)+taskTime, func() {
		if a.begunAt = w.now; n.failing > 0 {
			a.fail("the node is faulty")
		} else {
			begin()
		}
	})
}

func (w *world) exit(id sched.Worker) {
	gone := w.workers[id]
	if gone == nil {
		return
	}
	delete(w.workers, id)
	gone.node.workers = slices.DeleteFunc(slices.Clone(gone.node.workers), func(other *worker) bool { return other == gone })
	w.Log.Record(events.Event{Type: events.WorkerExited, Worker: int(id)})
	w.tell(sched.WorkerExited{Worker: id})
}

func (a *attempt) later(wait time.Duration, do func()) {
	a.w.after(wait, func() {
		if !a.halted {
			do()
		}
	})
}

// speed is the bytes a second that its core can take.
func (a *attempt) speed(megabytes float64) float64 {
	chance := float64(a.w.hash("speed", a.job.id.Number, int(a.id.Task.Kind), a.id.Task.Number)>>11) / (1 << 53)
	return megabytes * 1e6 * (1 + jitter*(2*chance-1)) / a.worker.node.slowdown
}

// move starts a leg. If it reads another node and that dies, retry follows.
func (a *attempt) move(f *flow, bytes, weight float64, then, retry func()) {
	leave := func() { a.legs = slices.DeleteFunc(a.legs, func(l leg) bool { return l.flow == f }) }
	f.left = bytes
	f.done = func() {
		leave()
		a.done += weight
		then()
	}
	f.broken = func() {
		leave()
		a.later(giveUpTime, retry)
	}
	a.legs = append(a.legs, leg{a.w.net.start(f), bytes, weight})
}

// read maps the pieces in turn, and then writes the output.
func (a *attempt) read(pieces []int) {
	const readWeight = 0.9
	w, here, input := a.w, a.worker.node, float64(a.inputs[a.id.Task.Number].Bytes)
	if len(pieces) == 0 {
		a.inputAt = w.now
		a.move(route(here, here), a.outputBytes(), 1-readWeight, a.succeed, nil)
		return
	}
	piece := a.pieces[pieces[0]]
	from := w.nearest(piece.Hosts, here, w.hash("replica", pieces[0], a.id.Try)>>1)
	if from == nil {
		a.later(giveUpTime, func() { a.fail("every replica of its input is on a dead node") })
		return
	}
	f := route(from, here)
	f.limit = a.speed(a.MapMBps)
	a.move(f, float64(piece.Bytes), readWeight*float64(piece.Bytes)/input, func() { a.read(pieces[1:]) }, func() { a.read(pieces) })
}

func (a *attempt) report() {
	share := a.done
	for _, l := range a.legs {
		share += l.weight * (1 - a.w.net.leftAt(l.flow, a.w.now)/max(l.bytes, 1))
	}
	if a.halted || share <= a.reported {
		return
	}
	a.reported, a.w.activeAt = share, max(a.w.activeAt, a.w.now)
	a.ledger.Progressed(a.id, share)
	a.w.tell(sched.Progressed{Attempt: a.id, Share: share, Bytes: a.inputBytes()})
}

func (a *attempt) outputBytes() float64 {
	if a.id.Task.Kind != ids.Map {
		return 0
	}
	return float64(a.inputs[a.id.Task.Number].Bytes) * a.Shuffle
}

// digest is never 0, which stands for no output.
func (a *attempt) digest() uint64 {
	if a.Varies {
		return uint64(a.id.Try) + 1
	}
	return 1
}

func (a *attempt) succeed() {
	if a.w.activeAt = max(a.w.activeAt, a.w.now); a.copier != nil && a.w.OnReduced != nil {
		a.w.OnReduced(a.id, a.digests)
	}
	a.w.tell(sched.Succeeded{Attempt: a.id, Bytes: a.inputBytes(), Output: int64(a.outputBytes()), Digest: a.digest()})
}

func (a *attempt) fail(why string) {
	a.failure = why
	a.w.tell(sched.Failed{Attempt: a.id})
}

func (a *attempt) halt() {
	for _, l := range a.legs {
		a.w.net.cancel(l.flow)
	}
	a.halted, a.legs = true, nil
}

// account is what a real attempt would report of itself.
func (a *attempt) account() (counters.Set, *wire.Work) {
	counts, names := counters.Set{}, [...]string{wire.Mapping, wire.Spilling}
	if a.copier != nil {
		counts.Add(counters.ReduceShuffleBytes, a.inputBytes())
		names = [...]string{wire.Copying, wire.Reducing}
	} else {
		counts.Add(counters.MapMaterializedBytes, int64(a.outputBytes()))
	}
	millis := func(d time.Duration) float64 { return float64(d.Milliseconds()) }
	return counts, &wire.Work{Phases: []wire.Phase{{Name: names[0], Millis: millis(a.inputAt - a.begunAt)}, {Name: names[1], Millis: millis(a.w.now - a.inputAt)}}}
}

func (a *attempt) end(ended sched.Ended) {
	a.halt()
	delete(a.w.attempts, a.id)
	a.worker.attempt = nil
	event := events.Event{Error: a.failure}
	if ended.Outcome == sched.Success {
		event.Counters, event.Work = a.account()
	}
	a.ledger.Ended(ended, event)
	if n := a.worker.node; a.copier != nil {
		a.forget(a)
	} else if ended.Outcome == sched.Success {
		a.announce(&output{a.id, n, n.epoch, a.outputBytes(), a.digest()})
	}
}
