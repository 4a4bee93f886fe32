// Package client runs a plan for a user, and shows how it goes.
package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rackfold/rackfold/internal/application"
	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/control/resume"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/launch/local"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// Request is a plan to run.
type Request struct {
	plan.Plan
	Program   wire.Program
	Overwrite bool
	// Console takes warnings, progress and counters. Errors are returned, not written there.
	Console io.Writer
	// Quiet leaves out progress and the built-in counters.
	Quiet bool
	// Background leaves a job on YARN once it is accepted. Run then returns no outcomes.
	Background bool
	// DryRun, if not nil, takes a table of what would run, and nothing does.
	DryRun io.Writer
	// Resume matters if the plan has a Graph.
	Resume resume.Wishes
	// Listen, if not nil, hears each event.
	Listen func(events.Event)
	// Launcher, if nil, starts processes.
	Launcher coordinator.Launcher
}

// Outcome is how a job ended.
type Outcome struct {
	coordinator.Outcome
	Ran     bool  // in this run
	Records *Kept // nil unless it succeeded, and keeps a channel
}

// builtIn has the plans that are not a user's function, by name.
var builtIn = map[string]task.Rebuild{}

// Register adds a built-in plan. It must come before WorkIfWorker.
func Register(name string, rebuild task.Rebuild) { builtIn[name] = rebuild }

// WorkIfWorker takes over the process if it was started as a worker or in a container, and else returns.
func WorkIfWorker(users task.Rebuild) {
	rebuild := func(program wire.Program) ([]task.Body, error) {
		if own := builtIn[program.Plan]; own != nil {
			return own(program)
		}
		return users(program)
	}
	switch here := containers.Here; {
	case local.IsWorker():
		local.BeWorker(rebuild)
	case here == nil:
	case here.Master != "":
		containers.Exit(here.ServeAsAgent())
	default:
		containers.Exit(application.ServeAsMaster(here, rebuild))
	}
}

// run is one call of Run.
type run struct {
	Request
	store   *mount.Table
	home    *application.Home // nil unless the settings name a cluster
	history history.History
	console *console
	scratch *scratch.Space
	profile *cpuProfile
}

// Run runs the jobs where the settings say. Its error joins those of the jobs that failed.
func Run(ctx context.Context, request Request) (outcomes []Outcome, err error) {
	s := request.Program.Settings
	r := &run{Request: request, store: &mount.Table{Settings: s}, console: newConsole(request.Console, request.Quiet)}
	defer r.console.close()
	defer r.store.Close()
	r.warn()
	if r.history, err = history.Find(s); err != nil {
		return nil, err
	}
	onYARN := settings.Framework.Get(s) == "yarn"
	if r.home, err = application.FindHome(r.store); err != nil && onYARN {
		return nil, err
	} else if r.home != nil {
		defer r.home.Manager.Close()
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if onYARN && r.home == nil {
		return nil, fmt.Errorf("a job on YARN needs HDFS, but %s is %s; point %s at the cluster's settings",
			settings.DefaultFS.Name, settings.DefaultFS.Get(s), settings.ConfVariable)
	}
	switch err := r.decide(onYARN); {
	case err != nil:
		return nil, err
	case r.DryRun != nil:
		return nil, r.preview(ctx, onYARN)
	case !slices.ContainsFunc(r.Jobs, func(j plan.Job) bool { return j.Fate() == plan.Run }):
		return r.reuseAll(), nil
	case onYARN:
		return r.onCluster(ctx)
	default:
		return r.onMachine(ctx)
	}
}

func (r *run) show(event events.Event) {
	if r.console.show(event); r.Listen != nil {
		r.Listen(event)
	}
}

func (r *run) warn() {
	warnings := slices.Clone(r.Warnings)
	for _, job := range r.Jobs {
		warnings = append(warnings, job.Settings.Warnings()...)
	}
	slices.Sort(warnings)
	for _, warning := range slices.Compact(warnings) {
		r.console.printf("warning: %s\n", warning)
	}
}

// published also knows what jobs on the cluster have written.
func (r *run) published(dir string) ([][]commit.File, error) {
	lists, err := r.history.Published(dir)
	if err != nil || r.home == nil || storage.IsLocal(dir) {
		return lists, err
	}
	more, err := r.home.Published(dir)
	return append(lists, more...), err
}

// open makes the first files of the run.
func (r *run) open() (err error) {
	if r.profile, err = newProfile(settings.CPUProfile.Get(r.Program.Settings)); err == nil {
		r.scratch, err = scratch.Open(r.Program.Settings, r.store)
	}
	return err
}

func (r *run) close() error {
	if r.scratch != nil {
		if err := r.scratch.Remove(); err != nil {
			r.console.printf("warning: some scratch files are left for the next run to remove: %v\n", err)
		}
	}
	if r.profile == nil {
		return nil
	}
	return r.profile.write(r.console)
}

// conclude fetches the records that jobs have kept, and adds the jobs' errors to err.
func (r *run) conclude(ended []coordinator.Outcome, err error) (outcomes []Outcome, _ error) {
	r.console.summarise()
	defer r.tellWhatIsKept(ended)
	for i, job := range ended {
		outcome := Outcome{Outcome: job, Ran: r.Jobs[i].Fate() == plan.Run}
		if job.Err == nil && r.Jobs[i].Keep > 0 {
			outcome.Records, outcome.Err = keep(r.store, job.Kept, r.scratch.Dirs[0])
		}
		if outcomes = append(outcomes, outcome); !job.Skipped {
			err = errors.Join(err, outcome.Err)
		}
	}
	return outcomes, err
}
