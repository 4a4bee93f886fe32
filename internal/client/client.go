// Package client runs a plan for a user, and shows how it goes.
package client

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/launch/local"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/shuffle"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	localstore "github.com/rackfold/rackfold/internal/storage/local"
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
	// Launcher, if nil, starts processes.
	Launcher coordinator.Launcher
}

// Outcome is how a job ended.
type Outcome struct {
	coordinator.Outcome
	Records *Kept // nil unless it succeeded, and keeps a channel
}

// builtIn has the plans that are not a user's function, by name.
var builtIn = map[string]task.Rebuild{}

// Register adds a built-in plan. It must come before WorkIfWorker.
func Register(name string, rebuild task.Rebuild) { builtIn[name] = rebuild }

// WorkIfWorker takes over the process if it was started as a worker, and else returns.
func WorkIfWorker(rebuild task.Rebuild) {
	if local.IsWorker() {
		local.BeWorker(localstore.Store{}, func(program wire.Program) ([]task.Body, error) {
			if own := builtIn[program.Plan]; own != nil {
				return own(program)
			}
			return rebuild(program)
		})
	}
}

// Run runs the jobs on this machine. Its error joins those of the jobs that failed.
func Run(ctx context.Context, request Request) (outcomes []Outcome, err error) {
	s := request.Program.Settings
	console := newConsole(request.Console, request.Quiet)
	defer console.close()
	warnings := slices.Clone(request.Warnings)
	for _, job := range request.Jobs {
		warnings = append(warnings, job.Settings.Warnings()...)
	}
	slices.Sort(warnings)
	for _, warning := range slices.Compact(warnings) {
		console.printf("warning: %s\n", warning)
	}

	site, err := findSite(s)
	if err != nil {
		return nil, err
	}
	jobs, err := site.Prepare(request.Plan, request.Overwrite)
	if err != nil {
		return nil, err
	}
	profile, err := newProfile(settings.CPUProfile.Get(s))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, profile.write(console)) }()
	config := coordinator.Config{Capacity: site.Capacity, Program: request.Program, Secret: []byte(rand.Text()), OnProfile: profile.add}
	if config.Scratch, err = scratch.Open(s, site.Store); err != nil {
		return nil, err
	}
	defer func() {
		if err := config.Scratch.Remove(); err != nil {
			console.printf("warning: some scratch files are left for the next run to remove: %v\n", err)
		}
	}()
	if request.Setup != nil {
		config.Shipped = filepath.Join(config.Scratch.Dirs[0], "shipped")
		if err := request.Setup(config.Shipped); err != nil {
			return nil, scratch.Explain(err, config.Scratch.Dirs...)
		}
	}
	if config.Launcher = request.Launcher; config.Launcher == nil {
		config.Launcher = &local.Launcher{ScratchDirs: config.Scratch.Dirs}
	}
	if slices.ContainsFunc(request.Jobs, func(job plan.Job) bool { return !settings.DirectReads.Get(job.Settings) }) {
		// We stand in for the NodeManager, so that map output outlives its worker.
		var stop func()
		if config.Shuffle, stop, err = shuffle.Serve("127.0.0.1", shuffle.Handler{Roots: config.Scratch.Dirs, Secret: config.Secret}); err != nil {
			return nil, err
		}
		defer stop()
	}
	if config.History, err = site.History.Begin(console.show); err != nil {
		return nil, err
	}
	console.history, console.logDir = config.History.Dir, config.History.LogDir()
	ended, err := coordinator.Run(ctx, config, jobs)
	console.summarise()
	for i, job := range ended {
		outcome := Outcome{Outcome: job}
		if job.Err == nil && request.Jobs[i].Keep > 0 {
			outcome.Records, outcome.Err = keep(job.Kept, config.Scratch.Dirs[0])
		}
		if outcomes = append(outcomes, outcome); !job.Skipped {
			err = errors.Join(err, outcome.Err)
		}
	}
	if closeErr := config.History.Close(); closeErr != nil {
		console.printf("warning: %v\n", closeErr)
	}
	return outcomes, err
}

func findSite(s settings.Settings) (site coordinator.Site, err error) {
	site.Store = localstore.Store{}
	if site.Machine, err = local.Machine(); err != nil {
		return site, err
	}
	site.Capacity = local.Capacity(site.Machine, s)
	site.History, err = history.Find(s)
	return site, err
}
