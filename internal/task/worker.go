package task

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/record/sortbuf"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

// The live heap is small, since the buffers lie outside it, and Go's default would collect every 4 MiB.
const gcPercent = 400

// Rebuild builds the client's plan again, and returns its jobs' bodies in order.
type Rebuild func(wire.Program) ([]Body, error)

// Host is what a worker runs in.
type Host struct {
	// Mount returns the storage that a program's settings describe.
	Mount   func(settings.Settings) storage.Store
	Rebuild Rebuild
	// Shared is set in a process that is not the worker's own, whose output and runtime it must leave alone.
	Shared bool
	Spoil  bool // see Attempt.Spoil
}

// worker runs one attempt at a time.
type worker struct {
	Host
	conn            *wire.Conn[wire.Order, wire.Report]
	store           storage.Store
	bodies          []Body
	buildErr        error
	memory, presort sortbuf.Memory
}

// Serve follows a coordinator's orders. It returns when the coordinator has gone, even in the middle
// of an attempt, and the process must then end.
func Serve(stream io.ReadWriter, host Host) {
	if os.Getenv("GOGC") == "" && !host.Shared {
		debug.SetGCPercent(gcPercent)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	w := &worker{conn: wire.NewConn[wire.Order, wire.Report](stream), Host: host}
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
		w.memory.Release()
		w.presort.Release()
	}()
	var outputs *wire.Mailbox[shuffle.MapOutput]
	var log string
	for {
		order, err := w.conn.Receive()
		if err != nil {
			cancel()
			return
		}
		if order.Program != nil {
			w.store = w.Mount(order.Program.Settings)
			steps <- func() { w.bodies, w.buildErr = w.Rebuild(*order.Program) }
		}
		if order.Run != nil {
			mailbox := wire.NewMailbox[shuffle.MapOutput]()
			outputs, log = mailbox, order.Run.Log
			steps <- func() { w.run(ctx, *order.Run, mailbox) }
		}
		if order.Dump {
			dumpStacks(log)
			_ = w.conn.Send(wire.Report{Dumped: true})
		}
		outputs.Put(order.Outputs...)
	}
}

func (w *worker) run(ctx context.Context, assignment wire.Assignment, outputs *wire.Mailbox[shuffle.MapOutput]) {
	ctx, cancel := context.WithCancel(ctx)
	a := &Attempt{Assignment: assignment, Context: ctx, Spoil: w.Spoil, store: w.store, presort: &w.presort, counters: counters.Set{}}
	go w.reportProgress(a)
	stopProfile := startProfile(a.Settings)
	result, err := w.perform(a, outputs)
	if err == nil { // else the worker ends, and the stage goes with the job
		result.Files, err = a.closeParts()
	}
	if closeErr := a.closeSideOutputs(result); err == nil {
		err = closeErr
	}
	a.endPhase()
	profile := stopProfile()
	cancel()
	a.countersMu.Lock() // a goroutine that the user left running may still count
	defer a.countersMu.Unlock()
	report := wire.Report{Attempt: a.Attempt, Progress: 1, InputBytes: a.inputBytes.Load(), Counters: a.counters, Result: result, Profile: profile, Work: &a.work, Probed: a.probeResult()}
	if err != nil {
		report.Result, report.Failure = nil, a.describe(err)
	}
	_ = w.conn.Send(report) // Serve notices a broken stream
}

func (w *worker) perform(a *Attempt, outputs *wire.Mailbox[shuffle.MapOutput]) (result *wire.Result, err error) {
	if w.buildErr != nil {
		return nil, FatalError{w.buildErr}
	}
	kind := a.Attempt.Task.Kind
	java := KeysOf(kind).JavaOptions(a.Settings)
	if !w.Shared && a.Log != "" {
		closeLog, logErr := redirectOutput(a.Attempt, a.Log, java)
		if logErr != nil {
			return nil, logErr
		}
		defer func() { err = errors.Join(err, closeLog()) }()
	}

	a.body = w.bodies[a.Attempt.Task.Job.Number-1]
	sorts := kind == ids.Map && a.Reduces > 0
	if a.budget, err = newBudget(kind, a.Settings, sorts, a.body.Combines(a.Settings)); err != nil {
		return nil, FatalError{err}
	}
	if !sorts {
		w.memory.Release()
	}
	if !sorts || !a.body.Presorts {
		w.presort.Release()
	}
	if !w.Shared {
		debug.SetMemoryLimit(a.budget.heapLimit(java.MaxHeap))
		runtime.GOMAXPROCS(KeysOf(kind).Vcores.Get(a.Settings) + 1) // one more for the background spill or merge
	}
	defer readMeter().stop(a)

	if kind == ids.Reduce {
		a.enter(wire.Copying)
		return a.runReduce(outputs, w.conn.Send)
	}
	switch a.enter(wire.Mapping); {
	case sorts:
		return a.runMap(&w.memory)
	case kind == ids.Map:
		return a.runMapOnly()
	default:
		return a.runSample()
	}
}
