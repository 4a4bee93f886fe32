package coordinator

import (
	"context"
	"errors"
	"fmt"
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
	Launch(node string, shape sched.Shape, log string) (Process, error)
}

// Process is a worker, and the stream to it.
type Process interface {
	Send(wire.Order) error
	Receive() (wire.Report, error)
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

// EvictedError is how a worker ended that the cluster took away, through no fault of its task.
type EvictedError struct{ Why string }

func (e EvictedError) Error() string { return e.Why }

// dumpPatience is how long a hung worker has to write its stacks.
const dumpPatience = 2 * time.Second

// worker is the coordinator's end of a worker.
type worker struct {
	process Process // nil if it could not start
	orders  *wire.Mailbox[wire.Order]
	attempt *attempt // nil while idle
}

func (c *coordinator) launch(run sched.Run, log string) {
	id, w := run.Worker, &worker{orders: wire.NewMailbox[wire.Order]()}
	c.workers[id] = w
	process, err := c.Launcher.Launch(c.hosts.nodes[run.Host], run.Shape, log)
	if err != nil {
		go func() { c.errands <- func() { c.hearExit(id, fmt.Errorf("could not start: %w", err)) } }()
		return
	}
	w.process = process
	c.History.Log.Record(events.Event{Type: events.WorkerStarted, Worker: int(id), PID: process.PID(), Host: c.hosts.Hosts[run.Host].Name})
	alive, exited := context.WithCancel(context.Background())
	go w.orders.Forward(alive, process.Send)
	go func() {
		defer exited()
		for {
			report, err := process.Receive()
			if err != nil {
				exit := process.Wait()
				c.errands <- func() { c.hearExit(id, exit) }
				return
			}
			if report.Dumped {
				process.Kill()
			}
			c.errands <- func() { c.hearReport(report) }
		}
	}()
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
	c.step(sched.WorkerExited{Worker: id, Evicted: errors.As(exit, new(EvictedError))})
	delete(c.workers, id)
}

var crashReport = regexp.MustCompile(`(?m)^(panic|fatal error): `)

// lastWords quotes the end of a log or, if Go crashed, the start of its report.
func lastWords(log string) string {
	const maxLines, maxLineLength = 20, 300
	text := strings.TrimSpace(string(task.LogEnd(log)))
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
