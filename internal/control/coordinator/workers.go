package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// Launcher starts workers.
type Launcher interface {
	// Launch sends what the worker prints before its first attempt to the given log.
	Launch(shape sched.Shape, log string) (Process, error)
}

// Process is a worker, and the stream to it.
type Process interface {
	io.ReadWriter
	PID() int
	// Kill ends the worker and its children. It may be called at any time, and more than once.
	Kill()
	// Wait returns, once the worker and its children are gone, how it ended.
	Wait() error
}

// OverMemoryError is how a worker ended that was killed for its memory.
type OverMemoryError struct{ UsedMB, LimitMB int }

func (e *OverMemoryError) Error() string {
	return fmt.Sprintf("was killed for taking %d MiB with its children, where it may have %d", e.UsedMB, e.LimitMB)
}

// dumpPatience is how long a hung worker has to write its stacks.
const dumpPatience = 2 * time.Second

// worker is the coordinator's end of a worker.
type worker struct {
	process Process // nil if it could not start
	orders  *wire.Mailbox[wire.Order]
	attempt *attempt // nil while idle
}

// news is a worker's report or, if there is none, its exit.
type news struct {
	worker sched.Worker
	report *wire.Report
	exit   error
}

func (c *coordinator) launch(id sched.Worker, shape sched.Shape, log string) {
	w := &worker{orders: wire.NewMailbox[wire.Order]()}
	c.workers[id] = w
	process, err := c.Launcher.Launch(shape, log)
	if err != nil {
		go func() { c.news <- news{worker: id, exit: fmt.Errorf("could not start: %w", err)} }()
		return
	}
	w.process = process
	c.History.Log.Record(events.Event{Type: events.WorkerStarted, Worker: int(id), PID: process.PID()})
	conn := wire.NewConn[wire.Report, wire.Order](process)
	alive, exited := context.WithCancel(context.Background())
	go sendOrders(alive, conn, w.orders)
	go func() {
		defer exited()
		for {
			report, err := conn.Receive()
			if err != nil {
				c.news <- news{worker: id, exit: process.Wait()}
				return
			}
			if report.Dumped {
				process.Kill()
			}
			c.news <- news{worker: id, report: &report}
		}
	}()
}

func sendOrders(alive context.Context, conn *wire.Conn[wire.Report, wire.Order], mailbox *wire.Mailbox[wire.Order]) {
	for alive.Err() == nil {
		orders, _ := mailbox.Take(alive)
		for _, order := range orders {
			if conn.Send(order) != nil {
				return // the receiver will see the worker's end
			}
		}
	}
}

func (w *worker) stop(hung bool) {
	switch {
	case w.process == nil:
	case hung:
		w.orders.Put(wire.Order{Dump: true})
		time.AfterFunc(dumpPatience, w.process.Kill)
	default:
		w.process.Kill()
	}
}

func (c *coordinator) hearExit(id sched.Worker, exit error) {
	event := events.Event{Type: events.WorkerExited, Worker: int(id)}
	if a := c.workers[id].attempt; a != nil {
		event.Error = exit.Error()
		if _, over := errors.AsType[*OverMemoryError](exit); over {
			exit = fmt.Errorf("%w; raise %s, or keep less (a kept string pins up to 64 KiB of input, unless strings.Clone copies it)", exit, task.KeysOf(a.id.Task.Kind).MemoryMB.Name)
		}
		a.report.Failure = &wire.Failure{Message: fmt.Sprintf("its worker %v%s", exit, lastWords(a.log))}
	}
	c.History.Log.Record(event)
	c.step(sched.WorkerExited{Worker: id})
	delete(c.workers, id)
}

var crashReport = regexp.MustCompile(`(?m)^(panic|fatal error): `)

// lastWords quotes the end of a log or, if Go crashed, the start of its report.
func lastWords(log string) string {
	const searched, maxLines, maxLineLength = 256 << 10, 20, 300
	file, err := os.Open(log)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	_, _ = file.Seek(-searched, io.SeekEnd) // fails, and stays at the start, in a shorter file
	tail, _ := io.ReadAll(io.LimitReader(file, searched))
	text := strings.TrimSpace(string(tail))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	first := max(len(lines)-maxLines, 0)
	if at := crashReport.FindStringIndex(text); at != nil {
		first = strings.Count(text[:at[0]], "\n")
	}
	quote := "; from its log:"
	for _, line := range lines[first:min(first+maxLines, len(lines))] {
		quote += fmt.Sprintf("\n%.*s", maxLineLength, line)
	}
	return quote
}
