package task

import (
	"math"
	"runtime/pprof"
	"time"

	"github.com/rackfold/rackfold/internal/pulse"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	progressEvery = 200 * time.Millisecond
	// reportsPerTimeout keeps a short timeout from ending an attempt between two reports.
	reportsPerTimeout = 5
)

// ExplainStalls has explain say what the attempt waits for, whenever it does no work, until undo.
func (a *Attempt) ExplainStalls(explain func() string) (undo func()) {
	before := a.stall.Swap(&explain)
	return func() { a.stall.Store(before) }
}

func (a *Attempt) setProgress(done float64) { a.progress.Store(math.Float64bits(done)) }

func (w *worker) reportProgress(a *Attempt) {
	every := progressEvery
	if timeout := time.Duration(settings.TaskTimeout.Get(a.Settings)) * time.Millisecond; timeout > 0 {
		every = min(every, timeout/reportsPerTimeout)
	}
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for last := pulse.Count() - 1; ; { // its start counts as work
		select {
		case <-ticker.C:
		case <-a.Context.Done():
			return
		}
		beats := pulse.Count()
		report := wire.Report{Attempt: a.Attempt, Progress: math.Float64frombits(a.progress.Load()), InputBytes: a.inputBytes.Load(), Worked: beats != last}
		if explain := a.stall.Load(); explain != nil && !report.Worked {
			report.Stall = (*explain)()
		}
		last, _ = beats, w.conn.Send(report) // Serve notices a broken stream
	}
}

// dumpStacks shows where a hung attempt stands. The worker is about to be killed, so a failure has no audience.
func dumpStacks(logPath string) {
	if log, err := OpenLog(logPath); err == nil {
		_, _ = log.WriteString("The attempt timed out. Its goroutines:\n")
		_ = pprof.Lookup("goroutine").WriteTo(log, 2)
		_ = log.Close()
	}
}
