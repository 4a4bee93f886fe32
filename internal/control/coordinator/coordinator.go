// Package coordinator runs one plan. It tells the scheduler what has happened, does what the scheduler
// decides, and writes both in the event log.
package coordinator

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/control/topology"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/scratch"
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
	Capacity sched.Resources
	Launcher Launcher
	Program  wire.Program
	History  *history.Run
	Scratch  *scratch.Space
	// Shuffle is the address of the server of map outputs, for jobs that do not read them in place.
	Shuffle string
	Secret  []byte
	Shipped string
	// OnProfile takes each attempt's CPU profile.
	OnProfile func([]byte)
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
	scheduler *sched.Scheduler
	hosts     *topology.Topology
	now       time.Duration
	lastStep  time.Time
	jobs      []*runningJob // by number, from 1
	workers   map[sched.Worker]*worker
	attempts  map[ids.Attempt]*attempt // those that run
	news      chan news
	// jobEnded is set when a job has ended since the waiting ones were last looked at.
	jobEnded bool
}

// Run runs each job once those that it waits for have succeeded, and returns when all have ended and no
// worker is left. An error means that none started.
func Run(ctx context.Context, config Config, jobs []*Job) ([]Outcome, error) {
	c := &coordinator{
		Config: config, ctx: ctx, scheduler: sched.New(0), lastStep: time.Now(),
		workers: map[sched.Worker]*worker{}, attempts: map[ids.Attempt]*attempt{}, news: make(chan news),
	}
	for i, job := range jobs {
		c.jobs = append(c.jobs, newRunningJob(ids.Job{Started: config.History.Started, Number: i + 1}, job))
		if err := c.claim(c.jobs[i]); err != nil {
			for _, claimed := range c.jobs {
				err = errors.Join(err, claimed.release())
			}
			return nil, err
		}
	}
	c.joinMachine()
	c.submitReady()
	c.loop()
	outcomes := make([]Outcome, len(c.jobs))
	for i, j := range c.jobs {
		outcomes[i] = Outcome{j.id, j.Name, j.totals(), j.err, errors.As(j.err, new(skippedError)), j.stored(j.Keep)}
	}
	return outcomes, nil
}

func (c *coordinator) joinMachine() {
	c.hosts = &topology.Topology{Lookup: func(context.Context, string) ([]string, error) { return nil, nil }}
	name, _ := os.Hostname()
	c.hosts.Add(c.ctx, cmp.Or(name, "localhost"))
	c.step(sched.Joined{Rack: c.hosts.Hosts[0].Rack, Size: c.Capacity})
}

func (c *coordinator) loop() {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	cancelled := c.ctx.Done()
	for !c.scheduler.Done() {
		select {
		case n := <-c.news:
			if n.report != nil {
				c.hearReport(*n.report)
			} else {
				c.hearExit(n.worker, n.exit)
			}
		case <-ticker.C:
			for _, j := range c.jobs {
				j.recordProgress()
			}
			c.step(sched.Tick{})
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
