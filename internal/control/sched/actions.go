package sched

import (
	"time"

	"github.com/rackfold/rackfold/internal/ids"
)

// Outcome is how an attempt ended.
type Outcome uint8

// A kill is our own doing or the cluster's, and does not count against the task.
const (
	Success Outcome = iota
	Failure
	Kill
)

// Cause is why an attempt ended, or its success was taken back.
type Cause uint8

// Reported is a cause that only the caller knows.
const (
	Reported Cause = iota
	TimedOut
	LostRace
	Preempted
	HostGone
	InputLost
	InputChanged
	JobEnded
)

// Locality is how near to its input a map runs.
type Locality uint8

// A map whose input is on no host counts as OffSwitch, as in Hadoop.
const (
	NodeLocal Locality = iota
	RackLocal
	OffSwitch
	Localities
)

// Reason is why an attempt did not wait for a better place.
type Reason uint8

// The reasons.
const (
	// Anywhere is for a task that prefers no host.
	Anywhere Reason = iota
	OnReplica
	NoDelay
	// OffersMissed and DelayOver end the waits of the Capacity and Fair policies.
	OffersMissed
	DelayOver
	// WaitedReadCost is a wait that has cost as much as the remote read will, and Backlog one that would.
	WaitedReadCost
	Backlog
	// NoReplicaHost is for a map whose input is on no host that runs workers, and Retry for one that has failed.
	NoReplicaHost
	Retry
	// Straggling is for a speculative copy.
	Straggling
)

// Placement is where an attempt runs, and why there.
type Placement struct {
	Host     Host
	Locality Locality
	Reason   Reason
	// Waited is how long the job had been declining room for the sake of locality, and Missed how often.
	Waited time.Duration
	Missed int
	// ReadCost is the estimated extra time of reading remotely. Expected is the estimated wait in a
	// Backlog, or the time that a straggler has left.
	ReadCost, Expected time.Duration
}

// Action is something that the caller must do, in the order given.
type Action interface{ isAction() }

type (
	// Run gives an attempt to a worker. If Start is set, the worker must be started first.
	Run struct {
		Attempt ids.Attempt
		Worker  Worker
		Shape   Shape
		Start   bool
		Placement
	}
	// StopWorker kills a worker. Its resources stay taken until WorkerExited. One that is Hung should
	// first tell where it stands.
	StopWorker struct {
		Worker Worker
		Hung   bool
	}
	// Ended closes an attempt. A success is its task's result, unless it is revoked.
	Ended struct {
		Attempt ids.Attempt
		Outcome Outcome
		Cause   Cause
		Elapsed time.Duration
	}
	// Revoke takes a success back, and its task runs again.
	Revoke struct {
		Attempt ids.Attempt
		Outcome Outcome // what it now counts as
		Cause   Cause
	}
	// Drop gives up on the task of a failed attempt. The job goes on without its records.
	Drop struct{ Attempt ids.Attempt }
	// Avoid tells that a job will keep off a host.
	Avoid struct {
		Job  ids.Job
		Host Host
	}
	// Commit ends a job whose every task has a result or was dropped. None can be revoked after it.
	Commit struct{ Job ids.Job }
	// Abort ends a job, once none of its attempts can write any more. Cause is nil if it was cancelled.
	Abort struct {
		Job   ids.Job
		Cause *ids.Attempt
	}
)

func (Run) isAction()        {}
func (StopWorker) isAction() {}
func (Ended) isAction()      {}
func (Revoke) isAction()     {}
func (Drop) isAction()       {}
func (Avoid) isAction()      {}
func (Commit) isAction()     {}
func (Abort) isAction()      {}
