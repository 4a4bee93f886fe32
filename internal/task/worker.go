package task

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/record/sortbuf"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	progressEvery = 200 * time.Millisecond
	// The live heap is small, since the buffers lie outside it, and Go's default would collect every 4 MiB.
	gcPercent = 400
)

// Rebuild builds the client's plan again, and returns its jobs' bodies in order.
type Rebuild func(wire.Program) ([]Body, error)

// worker runs one attempt at a time.
type worker struct {
	conn     *wire.Conn[wire.Order, wire.Report]
	store    storage.Store
	bodies   []Body
	buildErr error
	memory   sortbuf.Memory
}

// Serve follows a coordinator's orders. It returns when the coordinator has gone, even in the middle
// of an attempt, and the process must then end.
func Serve(stream io.ReadWriter, store storage.Store, rebuild Rebuild) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	w := &worker{conn: wire.NewConn[wire.Order, wire.Report](stream), store: store}
	// Users' code runs apart from this loop, so that nothing it does can hide the coordinator's death.
	steps := make(chan func(), 2)
	defer close(steps)
	go func() {
		defer func() {
			if ctx.Err() == nil {
				panic("the task's goroutine ended without returning, by runtime.Goexit or t.FailNow")
			}
		}()
		for step := range steps {
			step()
		}
	}()
	var outputs *wire.Mailbox[shuffle.MapOutput]
	for {
		order, err := w.conn.Receive()
		if err != nil {
			cancel()
			return
		}
		if order.Program != nil {
			steps <- func() { w.bodies, w.buildErr = rebuild(*order.Program) }
		}
		if order.Run != nil {
			mailbox := wire.NewMailbox[shuffle.MapOutput]()
			outputs = mailbox
			steps <- func() { w.run(ctx, *order.Run, mailbox) }
		}
		outputs.Put(order.Outputs...)
	}
}

func (w *worker) run(ctx context.Context, assignment wire.Assignment, outputs *wire.Mailbox[shuffle.MapOutput]) {
	ctx, cancel := context.WithCancel(ctx)
	a := &Attempt{Assignment: assignment, Context: ctx, store: w.store, counters: counters.Set{}}
	go w.reportProgress(a)
	result, err := w.perform(a, outputs)
	cancel()
	a.countersMu.Lock() // a goroutine that the user left running may still count
	defer a.countersMu.Unlock()
	report := wire.Report{Attempt: a.Attempt, Progress: 1, Counters: a.counters, Result: result}
	if err != nil {
		report.Result, report.Failure = nil, a.describe(err)
	}
	_ = w.conn.Send(report) // Serve notices a broken stream
}

func (w *worker) reportProgress(a *Attempt) {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = w.conn.Send(wire.Report{Attempt: a.Attempt, Progress: math.Float64frombits(a.progress.Load())})
		case <-a.Context.Done():
			return
		}
	}
}

func (w *worker) perform(a *Attempt, outputs *wire.Mailbox[shuffle.MapOutput]) (result *wire.Result, err error) {
	if w.buildErr != nil {
		return nil, FatalError{w.buildErr}
	}
	kind := a.Attempt.Task.Kind
	java := KeysOf(kind).JavaOptions(a.Settings)
	closeLog, err := redirectOutput(a.Attempt, a.Log, java)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, closeLog()) }()

	a.body = w.bodies[a.Attempt.Task.Job.Number-1]
	sorts := kind == ids.Map && a.Reduces > 0
	if a.budget, err = newBudget(kind, a.Settings, sorts, a.body.NewCombiner != nil); err != nil {
		return nil, FatalError{err}
	}
	if !sorts {
		w.memory.Release()
	}
	debug.SetMemoryLimit(a.budget.heapLimit(java.MaxHeap))
	runtime.GOMAXPROCS(KeysOf(kind).Vcores.Get(a.Settings) + 1) // one more for the background spill or merge
	defer readMeter().stop(a)

	switch {
	case sorts:
		return a.runMap(&w.memory)
	case kind == ids.Map:
		return a.runMapOnly()
	case kind == ids.Reduce:
		return a.runReduce(outputs)
	default:
		return a.runSample()
	}
}
