package coordinator

import (
	"os"
	"path/filepath"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

// attempt is one that runs.
type attempt struct {
	worker *worker
	log    string
	report wire.Report // the latest
}

func (c *coordinator) logPath(id ids.Attempt) string {
	return filepath.Join(c.History.LogDir(), id.String()+".log")
}

func (c *coordinator) startAttempt(run sched.Run) {
	j, task := c.job(run.Attempt.Task.Job), run.Attempt.Task
	order := wire.Order{Run: &wire.Assignment{
		Attempt: run.Attempt, Settings: j.Settings, Maps: len(j.maps), Reduces: j.reduces(),
		Scratch: c.Scratch.Dirs[(task.Number+run.Attempt.Try)%len(c.Scratch.Dirs)],
		Log:     c.logPath(run.Attempt), Secret: c.Secret, Shipped: c.Shipped,
	}}
	if j.output != nil {
		order.Run.OutputDir = j.output.AttemptDir(run.Attempt)
	}
	switch task.Kind {
	case ids.Sample:
		order.Run.Inputs = j.wholeInputs()
	case ids.Map:
		m := j.maps[task.Number]
		order.Run.Inputs, order.Run.Order, order.Run.Cuts = []wire.Input{m.Input}, m.order, j.cuts()
		if m.Splits[0].Path != "" {
			j.counters.Add(counters.DataLocalMaps, 1)
		}
	default:
		order.Outputs = j.mapOutputs()
	}
	if run.Start {
		c.launch(run.Worker, run.Shape, order.Run.Log)
		order.Program = &c.Program
	}
	w := c.workers[run.Worker]
	w.attempt = &attempt{worker: w, log: order.Run.Log}
	c.attempts[run.Attempt] = w.attempt
	w.orders.Put(order)
	j.count(counters.Launched, task.Kind, 1)
	c.History.Log.Record(events.Event{Type: events.AttemptStarted, Attempt: run.Attempt, Worker: int(run.Worker)})
}

func (c *coordinator) hearReport(report wire.Report) {
	a := c.attempts[report.Attempt]
	if a == nil {
		return
	}
	if report.Profile != nil {
		c.OnProfile(report.Profile)
		report.Profile = nil
	}
	c.job(report.Attempt.Task.Job).limitBadRecords(&report)
	a.report = report
	switch failure := report.Failure; {
	case report.Result != nil:
		c.step(sched.Succeeded{Attempt: report.Attempt})
	case failure == nil:
	case failure.LostMap != nil:
		c.job(report.Attempt.Task.Job).errors[*failure.LostMap] = failure.Message
		c.step(sched.OutputLost{Reducer: report.Attempt, Map: *failure.LostMap})
	default:
		c.step(sched.Failed{Attempt: report.Attempt, Fatal: failure.Fatal})
	}
}

func (c *coordinator) endAttempt(ended sched.Ended) {
	id := ended.Attempt
	a, j, kind := c.attempts[id], c.job(id.Task.Job), id.Task.Kind
	delete(c.attempts, id)
	a.worker.attempt = nil
	j.countTime(kind, ended.Elapsed)
	event := events.Event{Type: events.AttemptSucceeded, Attempt: id, Counters: a.report.Counters}
	if info, err := os.Stat(a.log); err == nil && info.Size() > 0 {
		event.Log = filepath.Base(a.log)
	}
	if ended.Outcome == sched.Success {
		c.accept(j, a.report)
		c.History.Log.Record(event)
		return
	}
	j.countLoss(kind, ended.Outcome)
	j.keepShuffleErrors(a.report.Counters)
	event.Type = events.AttemptKilled
	if ended.Outcome == sched.Failure {
		event.Type, event.Error = events.AttemptFailed, a.report.Failure.Message
		j.errors[id] = event.Error
	}
	c.History.Log.Record(event)
}

// accept makes a report its task's result, and tells the running reducers of a map's.
func (c *coordinator) accept(j *runningJob, report wire.Report) {
	task := report.Attempt.Task
	j.results[task.Kind][task.Number] = &report
	j.finished[task.Kind]++
	j.bad += report.Result.Bad.Count
	if task.Kind != ids.Map {
		return
	}
	if !settings.DirectReads.Get(j.Settings) {
		report.Result.MapOutput.Address = c.Shuffle
	}
	for id, a := range c.attempts {
		if id.Task.Job == j.id && id.Task.Kind == ids.Reduce {
			a.worker.orders.Put(wire.Order{Outputs: []shuffle.MapOutput{report.Result.MapOutput}})
		}
	}
}

func (c *coordinator) revoke(revoke sched.Revoke) {
	task := revoke.Attempt.Task
	j := c.job(task.Job)
	j.bad -= j.results[task.Kind][task.Number].Result.Bad.Count
	j.results[task.Kind][task.Number] = nil
	j.finished[task.Kind]--
	j.countLoss(task.Kind, revoke.Outcome)
	c.History.Log.Record(events.Event{Type: events.AttemptRevoked, Attempt: revoke.Attempt, Error: j.errors[revoke.Attempt]})
}
