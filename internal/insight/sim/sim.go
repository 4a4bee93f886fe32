// Package sim drives the real scheduler through a model of a cluster, in virtual time.
// docs/locality.md describes the model.
package sim

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/settings"
)

const (
	tickEvery = 250 * time.Millisecond
	// stuckAfter is how long, with no fault to come, a run may make no progress before it is given up.
	stuckAfter = 2 * time.Hour
)

// Run is one simulation. The same Scenario and Seed give the same result and events.
type Run struct {
	Scenario
	Seed uint64
	// Started is the virtual clock's start, in milliseconds since 1970, and so in the jobs' ids.
	Started int64
	Log     *events.Log
	// OnReduced, if set, hears of each reducer that finishes, and of the digest of each map's output that it read.
	OnReduced func(reducer ids.Attempt, digests []uint64)
}

// Result is how a run went. The shares are of map attempts, by the racks as they truly are.
type Result struct {
	Policy string `json:"policy"`
	// Seconds is the jobs' mean time.
	Seconds        float64 `json:"seconds"`
	NodeLocal      float64 `json:"nodeLocal"`
	RackLocal      float64 `json:"rackLocal"`
	OffSwitch      float64 `json:"offSwitch"`
	CrossRackBytes int64   `json:"crossRackBytes"`

	// TenantBytesLost is how much less the other tenants moved than they would have alone.
	TenantBytesLost int64    `json:"-"`
	Warnings        []string `json:"-"`
}

type world struct {
	Run
	clock
	net       network
	scheduler *sched.Scheduler
	heartbeat time.Duration
	hosts     *topology.Topology
	cluster   []*node
	workers   map[sched.Worker]*worker
	attempts  map[ids.Attempt]*attempt
	jobs      []*job // by number, from 1

	slots, tenants, running, due int
	// tenantRate is what the tenants move in a second when they are alone.
	tenantRate float64
	activeAt   time.Duration
	placed     [sched.Localities]float64
	result     Result
}

// Simulate runs every job to its end.
func Simulate(ctx context.Context, run Run) (Result, error) {
	w := &world{
		Run: run, heartbeat: driver.Millis(settings.Heartbeat.Get(run.Settings)),
		workers: map[sched.Worker]*worker{}, attempts: map[ids.Attempt]*attempt{},
	}
	w.scheduler, w.Log.Now = sched.New(w.heartbeat), func() time.Time { return time.UnixMilli(w.Started).Add(w.now) }
	w.hosts, w.result.Warnings = findRacks(ctx, &w.Scenario)
	w.buildCluster()
	w.planJobs()
	w.planFaults()
	w.every(tickEvery, w.tick)
	for w.due+w.running > 0 {
		if w.now = w.next(); len(w.net.flows) > 0 && w.net.nextDone <= w.now {
			w.now = w.net.nextDone
			w.net.changed = true
			w.net.advance(w.now)
		}
		for w.fire(); w.net.changed; w.fire() {
			w.net.advance(w.now)
			w.net.share()
		}
		if w.running > 0 && w.now-w.activeAt > stuckAfter {
			return w.result, fmt.Errorf("no task has made progress since %v, so a job would never end", w.activeAt.Round(time.Second))
		}
		if err := ctx.Err(); err != nil {
			return w.result, err
		}
	}
	w.net.advance(w.now)
	return w.summarise(), w.Log.Err()
}

func (w *world) tick() {
	w.tell(sched.Tick{})
	if w.now%time.Second != 0 {
		return
	}
	for _, j := range w.jobs {
		if !j.ended {
			j.ledger.RecordProgress()
		}
	}
}

func (w *world) summarise() Result {
	r, maps := w.result, w.placed[sched.NodeLocal]+w.placed[sched.RackLocal]+w.placed[sched.OffSwitch]
	r.Policy, r.Seconds = settings.LocalityPolicy.Get(w.Settings), r.Seconds/float64(len(w.jobs))
	r.NodeLocal, r.RackLocal, r.OffSwitch = w.placed[sched.NodeLocal]/maps, w.placed[sched.RackLocal]/maps, w.placed[sched.OffSwitch]/maps
	r.CrossRackBytes, r.TenantBytesLost = int64(w.net.crossRackBytes), int64(max(w.tenantRate*w.now.Seconds()-w.net.tenantBytes, 0))
	return r
}

// hash gives each purpose numbers of its own, so that a policy's choices do not shift what chance holds.
func (w *world) hash(purpose string, numbers ...int) uint64 {
	data := append(make([]byte, 0, 64), purpose...)
	for _, n := range numbers {
		data = binary.AppendVarint(data, int64(n))
	}
	return xxh3.HashSeed(data, w.Seed)
}

func (w *world) random(purpose string, numbers ...int) *rand.Rand {
	return rand.New(rand.NewPCG(w.hash(purpose, numbers...), w.Seed))
}

// tell obeys the scheduler. Nothing that it calls tells in turn, so actions are carried out in order.
func (w *world) tell(event sched.Event) {
	for _, action := range w.scheduler.Step(w.now, event) {
		switch a := action.(type) {
		case sched.Run:
			w.startAttempt(a)
		case sched.StopWorker:
			w.after(exitTime, func() { w.exit(a.Worker) })
		case sched.Ended:
			w.attempts[a.Attempt].end(a)
		case sched.Revoke:
			w.job(a.Attempt.Task.Job).revoke(a)
		case sched.Drop:
			w.job(a.Attempt.Task.Job).drop(a)
		case sched.Avoid:
			w.job(a.Job).ledger.Avoided(a)
		case sched.Commit:
			w.job(a.Job).end(events.JobSucceeded, "")
		case sched.Abort:
			w.job(a.Job).end(events.JobFailed, fmt.Sprintf("%s failed too often", a.Cause.Task))
		}
	}
}

func (w *world) job(id ids.Job) *job { return w.jobs[id.Number-1] }
