package driver

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/settings"
)

const (
	// slotMB is the memory of one of Hadoop's slots, in which SLOTS_MILLIS counts.
	slotMB = 1024
	// whole is a finished task's share. Shares are whole numbers, so that their sum is exact.
	whole = 1_000_000
)

// Ledger writes what the scheduler decides about one job in the event log, and counts it.
type Ledger struct {
	// Counters are the job's own, apart from its tasks'.
	Counters counters.Set

	log    *events.Log
	hosts  *topology.Topology
	job    sched.Submitted
	shares map[ids.Task]int64 // of the tasks that run
	done   [ids.Kinds]int64
	logged events.Progress
}

// Open records a job's submission. It adds the hosts to the plan's splits.
func Open(log *events.Log, hosts *topology.Topology, job sched.Submitted, plan *events.Plan) *Ledger {
	l := &Ledger{Counters: counters.Set{}, log: log, hosts: hosts, job: job, shares: map[ids.Task]int64{}}
	for i, input := range job.Inputs {
		plan.Splits[i].Hosts = l.names(input.Hosts)
	}
	log.Record(events.Event{Type: events.JobSubmitted, Job: job.Job, Plan: plan})
	return l
}

func (l *Ledger) names(hosts []sched.Host) (names []string) {
	for _, h := range hosts {
		names = append(names, l.hosts.Hosts[h].Name)
	}
	return names
}

// count leaves out the sample, so that a job's counters are those that it would have on Hadoop.
func (l *Ledger) count(twins counters.ByKind, kind ids.Kind, n int64) {
	if kind != ids.Sample {
		l.Counters.Add(twins.Of(kind), n)
	}
}

func (l *Ledger) countLoss(kind ids.Kind, outcome sched.Outcome) {
	if outcome == sched.Failure {
		l.count(counters.Failed, kind, 1)
	} else {
		l.count(counters.Killed, kind, 1)
	}
}

var localities = []string{events.NodeLocal, events.RackLocal, events.OffSwitch}

func (l *Ledger) countLaunch(kind ids.Kind, locality string) {
	l.count(counters.Launched, kind, 1)
	if level := slices.Index(localities, locality); level >= 0 {
		l.Counters.Add([...]counters.Key{counters.DataLocalMaps, counters.RackLocalMaps, counters.OtherLocalMaps}[level], 1)
	}
}

// Recovered counts a result that the log already has.
func (l *Ledger) Recovered(kind ids.Kind, locality string) {
	l.countLaunch(kind, locality)
	l.done[kind] += whole
}

// Started records an attempt, and why it runs where it does.
func (l *Ledger) Started(run sched.Run) {
	task, host := run.Attempt.Task, l.hosts.Hosts[run.Host]
	placement := &events.Placement{WaitedMillis: run.Waited.Milliseconds()}
	placement.Reason, placement.Why = explain(run.Placement)
	if task.Kind == ids.Map {
		placement.Locality, placement.Replicas = localities[run.Locality], l.names(l.job.Inputs[task.Number].Hosts)
	}
	l.countLaunch(task.Kind, placement.Locality)
	l.log.Record(events.Event{Type: events.AttemptStarted, Attempt: run.Attempt, Worker: int(run.Worker), Host: host.Name, Rack: host.Rack, Placement: placement})
}

func explain(at sched.Placement) (reason, why string) {
	cost, expected := at.ReadCost.Round(time.Millisecond), at.Expected.Round(time.Millisecond)
	switch at.Reason {
	case sched.OnReplica:
		return "replica", "the host holds its input"
	case sched.NoDelay:
		return "no-delay", "the policy takes the first room"
	case sched.OffersMissed:
		return "offers-missed", fmt.Sprintf("%d offers of room had none of the pending maps' input", at.Missed)
	case sched.DelayOver:
		return "delay-over", "the policy's delay has run out"
	case sched.WaitedReadCost:
		return "waited", fmt.Sprintf("the wait has cost as much as the remote read will, about %v", cost)
	case sched.Backlog:
		return "backlog", fmt.Sprintf("its input's hosts have work for about %v, and the remote read costs about %v", expected, cost)
	case sched.NoReplicaHost:
		return "no-replica-host", "no host that runs workers holds its input"
	case sched.Retry:
		return "retry", "it has failed before, so it waits for no host"
	case sched.Straggling:
		return "speculative", fmt.Sprintf("the task's other attempt has about %v left", expected)
	default:
		return "anywhere", "it prefers no host"
	}
}

// Explain says why the scheduler ended an attempt or revoked it. It is empty where only the caller knows.
func (l *Ledger) Explain(cause sched.Cause) string {
	return map[sched.Cause]string{
		sched.TimedOut:     fmt.Sprintf("it made no progress for %v (%s)", l.job.Timeout, settings.TaskTimeout.Name),
		sched.LostRace:     "another attempt settled the task first",
		sched.Preempted:    "a map needed its room",
		sched.HostGone:     "its host was lost",
		sched.InputLost:    "a map's output was lost",
		sched.InputChanged: "a map ran again, and its output differs from what this may have read",
		sched.JobEnded:     "the job ended",
	}[cause]
}

// Ended records an attempt's end. event has what the caller knows: counters, log and error.
func (l *Ledger) Ended(ended sched.Ended, event events.Event) {
	task := ended.Attempt.Task
	millis, shape := ended.Elapsed.Milliseconds(), l.job.Phases[task.Kind].Shape
	l.count(counters.Millis, task.Kind, millis)
	l.count(counters.SlotMillis, task.Kind, millis*int64((shape.MemoryMB+slotMB-1)/slotMB))
	l.count(counters.VcoreMillis, task.Kind, millis*int64(shape.Vcores))
	l.count(counters.MBMillis, task.Kind, millis*int64(shape.MemoryMB))
	l.done[task.Kind] -= l.shares[task]
	delete(l.shares, task)
	if ended.Outcome == sched.Success {
		l.done[task.Kind] += whole
	} else {
		l.countLoss(task.Kind, ended.Outcome)
	}
	event.Type = [...]events.Type{events.AttemptSucceeded, events.AttemptFailed, events.AttemptKilled}[ended.Outcome]
	event.Attempt, event.Error = ended.Attempt, cmp.Or(event.Error, l.Explain(ended.Cause))
	l.log.Record(event)
}

// Revoked records that a success was taken back. why is what the caller knows.
func (l *Ledger) Revoked(revoke sched.Revoke, why string) {
	l.done[revoke.Attempt.Task.Kind] -= whole
	l.countLoss(revoke.Attempt.Task.Kind, revoke.Outcome)
	l.log.Record(events.Event{Type: events.AttemptRevoked, Attempt: revoke.Attempt, Error: cmp.Or(why, l.Explain(revoke.Cause))})
}

// Dropped records that the job goes on without a task.
func (l *Ledger) Dropped(drop sched.Drop, why string) {
	l.done[drop.Attempt.Task.Kind] += whole
	l.log.Record(events.Event{Type: events.TaskDropped, Attempt: drop.Attempt, Error: why})
}

// Avoided records a bad host.
func (l *Ledger) Avoided(avoid sched.Avoid) {
	l.log.Record(events.Event{Type: events.HostAvoided, Job: avoid.Job, Host: l.hosts.Hosts[avoid.Host].Name})
}

// Progressed takes the share of an attempt that runs.
func (l *Ledger) Progressed(attempt ids.Attempt, share float64) {
	if gain := int64(share*whole) - l.shares[attempt.Task]; gain > 0 {
		l.shares[attempt.Task] += gain
		l.done[attempt.Task.Kind] += gain
	}
}

// Share is the part of the job that was last recorded as done.
func (l *Ledger) Share() float32 { return float32(l.logged.Map+l.logged.Reduce) / 200 }

// RecordProgress writes the job's percentages, if they have changed.
func (l *Ledger) RecordProgress() {
	percent := func(kind ids.Kind) int {
		if tasks := l.job.Phases[kind].Tasks; tasks > 0 {
			return int(100 * l.done[kind] / whole / int64(tasks))
		}
		return 100 * int(ids.Reduce-kind) // as Hadoop shows it: no maps are all done, no reducers not begun
	}
	if progress := (events.Progress{Map: percent(ids.Map), Reduce: percent(ids.Reduce)}); progress != l.logged {
		l.logged = progress
		l.log.Record(events.Event{Type: events.JobProgress, Job: l.job.Job, Progress: &progress})
	}
}
