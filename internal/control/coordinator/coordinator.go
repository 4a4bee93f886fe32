// Package coordinator runs one plan. It tells the scheduler what has happened, does what the scheduler
// decides, and writes both in the event log.
package coordinator

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	tickEvery = 100 * time.Millisecond
	// maxLeap bounds one step of the scheduler's clock. After Ctrl-Z or a long commit the reports are
	// still unread, and no attempt may time out for that.
	maxLeap = 5 * tickEvery
)

// Config is what a run needs besides its jobs.
type Config struct {
	Store storage.Editor
	// Nodes is this machine, or else those of Cluster.
	Nodes    []Node
	Cluster  Cluster
	Launcher Launcher
	Program  wire.Program
	History  *history.Run
	Scratch  *scratch.Space
	Secret   []byte
	Shipped  string
	// OnProfile takes each attempt's CPU profile.
	OnProfile    func([]byte)
	*Application // nil unless this is an ApplicationMaster
}

// Application is what an ApplicationMaster adds to a Config.
type Application struct {
	// SharedDir and ShuffleJob go to each attempt.
	SharedDir, ShuffleJob string
	// FirstTry keeps attempts apart from those of an earlier ApplicationMaster.
	FirstTry int
	// OutputsOutlive is set if the nodes serve map output. Else our own containers stay to do so, and must
	// fit any task, lest they fill the cluster.
	OutputsOutlive bool
}

// Outcome is how a job ended.
type Outcome struct {
	ID       ids.Job
	Name     string
	Counters counters.Set
	Err      error
	// Skipped is set if the job did not start, and Err only points to another job's.
	Skipped bool
	// Kept is the files of the channel that it keeps, in order. They go with the scratch space.
	Kept []storage.Info
}

// coordinator belongs to the goroutine that calls Run.
type coordinator struct {
	Config
	ctx       context.Context
	cancel    context.CancelCauseFunc
	scheduler *sched.Scheduler
	hosts     *hosts
	now       time.Duration
	lastStep  time.Time
	jobs      []*runningJob // by number, from 1
	workers   map[sched.Worker]*worker
	attempts  map[ids.Attempt]*attempt // those that run
	// errands are what other goroutines need to have done.
	errands        chan func()
	shuffleAddress string
	warnedOfRacks  bool
	// jobEnded is set when a job has ended since the waiting ones were last looked at.
	jobEnded bool
}

// Run runs each job once those that it waits for have succeeded, and returns when all have ended and no
// worker is left. An error means that none started.
func Run(ctx context.Context, config Config, jobs []*Job) ([]Outcome, error) {
	c := &coordinator{
		Config: config, scheduler: sched.New(0), hosts: newHosts(), lastStep: time.Now(),
		workers: map[sched.Worker]*worker{}, attempts: map[ids.Attempt]*attempt{}, errands: make(chan func()),
	}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	defer c.cancel(nil)
	if slices.ContainsFunc(jobs, func(j *Job) bool { return !settings.DirectReads.Get(j.Settings) }) && c.Cluster == nil {
		// We stand in for the NodeManager, so that map output outlives its worker.
		address, stop, err := shuffle.Serve("127.0.0.1", shuffle.Handler{Roots: c.Scratch.Dirs, Secret: c.Secret})
		if err != nil {
			return nil, err
		}
		defer stop()
		c.shuffleAddress = address
	}
	for i, job := range jobs {
		c.jobs = append(c.jobs, newRunningJob(ids.Job{Started: config.History.Started, Number: i + 1}, job))
	}
	if err := c.claimAll(); err != nil {
		return nil, err
	}
	if c.Cluster != nil {
		if c.scheduler = sched.New(driver.Millis(settings.Heartbeat.Get(c.Program.Settings))); !c.OutputsOutlive {
			c.evenOutSizes()
		}
		defer c.serveCluster()()
	}
	c.joinNodes()
	c.announce()
	for _, j := range c.jobs {
		if j.done {
			c.restoreDone(j)
		}
	}
	c.submitReady()
	c.loop()
	c.finishSteps()
	outcomes := make([]Outcome, len(c.jobs))
	for i, j := range c.jobs {
		outcomes[i] = Outcome{j.id, j.Name, j.totals(), j.err, errors.As(j.err, new(skippedError)), j.stored(j.Keep)}
	}
	return outcomes, nil
}

func (c *coordinator) loop() {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	cancelled := c.ctx.Done()
	for !c.scheduler.Done() {
		select {
		case errand := <-c.errands:
			errand()
		case <-ticker.C:
			for _, j := range c.jobs {
				j.recordProgress()
			}
			if c.step(sched.Tick{}); c.History.AskedToStop() {
				c.cancel(errors.New("killed by rackfold job -kill"))
			}
			if c.History.Log.Err() != nil { // no job can commit without its history
				c.step(sched.Cancelled{})
			}
		case <-cancelled:
			cancelled = nil
			c.step(sched.Cancelled{})
		}
		if c.jobEnded {
			c.submitReady()
		}
	}
}

func (c *coordinator) job(id ids.Job) *runningJob { return c.jobs[id.Number-1] }

func (c *coordinator) step(event sched.Event) {
	now := time.Now()
	c.now, c.lastStep = c.now+min(now.Sub(c.lastStep), maxLeap), now
	for _, action := range c.scheduler.Step(c.now, event) {
		switch a := action.(type) {
		case sched.Run:
			c.startAttempt(a)
		case sched.StopWorker:
			c.workers[a.Worker].stop(a.Hung)
		case sched.Ended:
			c.endAttempt(a)
		case sched.Revoke:
			c.revoke(a)
		case sched.Drop:
			c.drop(a)
		case sched.Avoid:
			c.job(a.Job).ledger.Avoided(a)
		case sched.Commit:
			c.commit(c.job(a.Job))
		case sched.Abort:
			c.abort(c.job(a.Job), a.Cause)
		}
	}
}
