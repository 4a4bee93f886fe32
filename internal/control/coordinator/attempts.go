package coordinator

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/wire"
)

// attempt is one that runs.
type attempt struct {
	id     ids.Attempt
	worker *worker
	log    string
	report wire.Report // the latest
}

func (c *coordinator) logPath(id ids.Attempt) string {
	return filepath.Join(c.History.LogDir, id.String()+".log")
}

func (c *coordinator) startAttempt(run sched.Run) {
	j, task := c.job(run.Attempt.Task.Job), run.Attempt.Task
	if len(j.hosts) == 0 {
		c.History.Log.Record(events.Event{Type: events.HostsSeen, Hosts: c.describeHosts()})
	}
	order := wire.Order{Run: &wire.Assignment{
		Attempt: run.Attempt, Settings: j.Settings, Maps: len(j.maps), Reduces: j.reduces(),
		Scratch: c.Scratch.Dirs[(task.Number+run.Attempt.Try)%len(c.Scratch.Dirs)],
		Log:     c.logPath(run.Attempt), Secret: c.Secret, Shipped: c.Shipped, SharedDir: c.sharedDir(j),
	}}
	if c.Application != nil {
		order.Run.ShuffleJob = c.ShuffleJob
	}
	if j.output != nil {
		order.Run.OutputDir = j.output.AttemptDir(run.Attempt)
	}
	switch task.Kind {
	case ids.Sample:
		order.Run.Inputs = j.wholeInputs()
	case ids.Map:
		m := j.maps[task.Number]
		order.Run.Inputs, order.Run.Order, order.Run.Cuts = []wire.Input{m.Input}, m.order, j.cuts()
	default:
		order.Outputs = c.mapOutputs(j, run.Host)
	}
	if run.Start {
		c.launch(run, order.Run.Log)
		order.Program = &c.Program
	}
	w := c.workers[run.Worker]
	w.attempt = &attempt{id: run.Attempt, worker: w, log: order.Run.Log}
	c.attempts[run.Attempt], j.hosts[run.Attempt] = w.attempt, run.Host
	w.orders.Put(order)
	j.ledger.Started(run)
}

func (c *coordinator) describeHosts() []events.Host {
	nodes := map[string]Node{}
	for _, node := range c.Nodes {
		nodes[node.Name] = node
	}
	described := make([]events.Host, len(c.hosts.Hosts))
	for i, host := range c.hosts.Hosts {
		node := nodes[c.hosts.nodes[sched.Host(i)]]
		described[i] = events.Host{Name: host.Name, Rack: node.Rack, MemoryMB: node.Size.MemoryMB, Vcores: node.Size.Vcores}
		if c.Cluster != nil {
			described[i].Address, described[i].DataRack = host.Address, c.hosts.racks[host.Address]
		}
	}
	return described
}

func (c *coordinator) hearReport(report wire.Report) {
	a := c.attempts[report.Attempt]
	if a == nil {
		return
	}
	j := c.job(report.Attempt.Task.Job)
	if report.Profile != nil {
		c.OnProfile(report.Profile)
		report.Profile = nil
	}
	if j.limitBadRecords(&report); report.Counters == nil {
		report.Counters = a.report.Counters
	}
	a.report = report
	switch lost := cmp.Or(report.Lost, report.Failure); {
	case report.Result != nil:
		c.step(sched.Succeeded{Attempt: report.Attempt, Bytes: report.InputBytes, Output: report.Result.MapOutput.Size, Digest: report.Result.Digest})
	case lost != nil && lost.LostMap != nil:
		j.errors[*lost.LostMap] = lost.Message
		c.step(sched.OutputLost{Reducer: report.Attempt, Map: *lost.LostMap, Waits: report.Failure == nil})
	case report.Failure != nil:
		c.step(sched.Failed{Attempt: report.Attempt, Fatal: report.Failure.Fatal || report.Failure.DiskFull && c.Cluster == nil})
	case report.Worked:
		j.ledger.Progressed(report.Attempt, report.Progress)
		c.step(sched.Progressed{Attempt: report.Attempt, Share: report.Progress, Bytes: report.InputBytes})
	}
}

func (c *coordinator) endAttempt(ended sched.Ended) {
	id := ended.Attempt
	a, j := c.attempts[id], c.job(id.Task.Job)
	delete(c.attempts, id)
	a.worker.attempt = nil
	event := events.Event{Counters: a.report.Counters, Work: a.report.Work}
	if a.report.Attempt != id {
		event.Work = &wire.Work{Unheard: true}
	}
	if info, err := os.Stat(a.log); err == nil && info.Size() > 0 || ended.Cause == sched.TimedOut {
		event.Log = filepath.Base(a.log)
	}
	switch {
	case ended.Outcome == sched.Success:
		if c.accept(j, a.report); c.Application != nil {
			event.Result, _ = json.Marshal(a.report.Result) // without it, the task only runs again
		}
	case ended.Cause == sched.TimedOut:
		event.Error = j.ledger.Explain(ended.Cause) + ": " + cmp.Or(a.report.Stall, "its log shows where it stood; work that is only slow can call Progress on its Emitter")
	case ended.Cause == sched.Reported:
		event.Error = a.report.Failure.Message
	}
	if ended.Outcome != sched.Success {
		j.keepShuffleErrors(a.report.Counters)
	}
	if ended.Outcome == sched.Failure {
		if j.errors[id] = event.Error; id.Task.Kind != ids.Reduce {
			c.keepForReplay(j)
		}
	}
	j.ledger.Ended(ended, event)
}
