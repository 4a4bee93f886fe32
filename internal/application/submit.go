package application

import (
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// Type is how YARN lists ours.
const Type = "RACKFOLD"

// Request is a plan to run.
type Request struct {
	plan.Plan
	Program   wire.Program
	Overwrite bool
	// Published looks an output up in the user's histories.
	Published func(dir string) ([][]commit.File, error)
	// Scratch is a private folder on this machine.
	Scratch string
}

// Application is one that has been submitted.
type Application struct {
	*Home
	ID         yarn.ApplicationID
	ticket     ticket
	submission yarn.Submission
	ended      bool
}

// site is the same in the client and in each ApplicationMaster, so that all plan the same tasks.
func (t *ticket) site(store storage.Store) coordinator.Site {
	return coordinator.Site{
		Store: store, OnCluster: true, Capacity: sched.Resources(t.Largest), Machine: sched.Resources{MemoryMB: t.Largest.MemoryMB, Vcores: 1},
		Published: func(dir string) ([][]commit.File, error) { return t.Published[dir], nil },
	}
}

// Site returns the cluster as a place to plan tasks for.
func (h *Home) Site(ctx context.Context) (site coordinator.Site, err error) {
	var t ticket
	_, t.Largest, err = h.Manager.NewApplication(ctx)
	return t.site(h.Store), err
}

// Submit checks a plan, stages what it needs, and hands it to the ResourceManager.
func (h *Home) Submit(ctx context.Context, request Request) (_ *Application, err error) {
	a := &Application{Home: h, ticket: ticket{Program: request.Program, Overwrite: request.Overwrite, Published: map[string][][]commit.File{}}}
	if a.ID, a.ticket.Largest, err = h.Manager.NewApplication(ctx); err != nil {
		return nil, err
	}
	name, err := a.prepare(request)
	if err != nil {
		return nil, err
	}
	if err := h.makePrivate(); err != nil {
		return nil, err
	}
	if err = a.stage(request); err == nil {
		err = a.submit(ctx, name)
	}
	if err != nil {
		if ctx.Err() != nil { // the call may have got there
			_ = h.Manager.Kill(context.WithoutCancel(ctx), a.ID)
		}
		_, _ = h.files.Remove(h.workDir(a.ID)), h.files.Remove(h.RunDir(Started(a.ID))) // else a later sweep has it
		return nil, err
	}
	return a, nil
}

// prepare makes every check that needs no container, and returns the application's name.
func (a *Application) prepare(request Request) (name string, err error) {
	t, s := &a.ticket, request.Program.Settings
	site := t.site(a.Store)
	site.Published = func(dir string) (_ [][]commit.File, err error) {
		t.Published[dir], err = request.Published(dir)
		return t.Published[dir], err
	}
	jobs, err := site.Prepare(request.Plan, request.Overwrite)
	if err != nil {
		return "", err
	}
	masterMB := settings.MasterMemoryMB.Or(s, min(settings.MasterMemoryMB.Get(s), t.Largest.MemoryMB))
	if masterMB > t.Largest.MemoryMB {
		return "", fmt.Errorf("%s is %d, but the cluster's largest container has %d MiB; lower it", settings.MasterMemoryMB.Name, masterMB, t.Largest.MemoryMB)
	}
	// Nothing tells how large a later job will be.
	running := slices.DeleteFunc(slices.Clone(jobs), func(j *coordinator.Job) bool { return j.Fate() != plan.Run })
	small := settings.RunSmallJobs.Get(s) && len(running) == 1 && len(running[0].After) == 0 && running[0].IsSmall()
	t.ClientClears = settings.CPUProfile.Get(s) != ""
	for i, job := range jobs {
		spec := request.Jobs[i]
		spec.Listed, spec.Body = job.Listed, task.Body{}
		if t.Jobs, t.ClientClears = append(t.Jobs, spec), t.ClientClears || spec.Keep > 0; job.OutputDir() != "" {
			t.Outputs = append(t.Outputs, job.OutputDir())
		}
		if small {
			masterMB = max(masterMB, job.Largest())
			t.SmallMB = masterMB
		}
	}
	a.submission.Size = yarn.Resource{MemoryMB: masterMB, Vcores: 1}
	return jobs[len(jobs)-1].Name, nil
}

func (a *Application) stage(request Request) error {
	t := &a.ticket
	var program yarn.NamedFile
	var group errgroup.Group
	group.Go(func() (err error) {
		if program, err = a.stageProgram(); err != nil {
			return fmt.Errorf("stage the program: %w", err)
		}
		return nil
	})
	group.Go(func() error { return a.stageFiles(request) })
	group.Go(func() error {
		return errors.Join(a.files.MakeFolder(a.workDir(a.ID)), a.files.MakeFolder(storage.Join(a.RunDir(Started(a.ID)), a.ID.String())))
	})
	if err := group.Wait(); err != nil {
		return err
	}
	t.Files = append(t.Files, program)
	return a.files.Write(a.workDir(a.ID, ticketFile), func(w io.Writer) error { return gob.NewEncoder(w).Encode(t) })
}

func (a *Application) stageFiles(request Request) error {
	t := &a.ticket
	if request.Setup != nil {
		dir := filepath.Join(request.Scratch, containers.ShippedLink)
		if err := request.Setup(dir); err != nil {
			return err
		}
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			shipped, err := a.stageShipped(dir)
			if err != nil {
				return fmt.Errorf("stage the shipped files: %w", err)
			}
			t.Files = append(t.Files, shipped)
		}
		return nil
	}
	t.Program.SideFiles = map[string]string{}
	for _, written := range request.SideFiles {
		if path, _ := a.Store.Resolve(written); storage.IsLocal(path) { // Prepare has found it
			info, err := a.cache("side"+strings.ToValidUTF8(filepath.Ext(path), ""), a.localFile(path))
			if err != nil {
				return fmt.Errorf("stage the side file %s: %w", written, err)
			}
			t.Program.SideFiles[written] = info.Path
		}
	}
	return nil
}

func (a *Application) submit(ctx context.Context, name string) error {
	s := a.ticket.Program.Settings
	brief := containers.Brief{Args: os.Args, Secret: []byte(rand.Text()), Application: a.ID, Settings: settings.Settings{settings.StagingDir.Name: a.Dir}}
	for key, value := range s {
		if strings.HasPrefix(key, "dfs.") || strings.HasPrefix(key, "fs.") || strings.HasPrefix(key, "yarn.resourcemanager.") || key == settings.UserName.Name {
			brief.Settings[key] = value
		}
	}
	sub := &a.submission
	sub.ID, sub.Name, sub.Type, sub.Master = a.ID, strings.ToValidUTF8(name, "?"), Type, brief.Launch(a.ticket.Files)
	sub.Queue, sub.Tags, sub.Label, sub.Attempts = settings.Queue.Get(s), settings.List(settings.Tags.Get(s)), settings.NodeLabel.Get(s), settings.MasterAttempts.Get(s)
	if priority, set := settings.Priority.Lookup(s); set {
		sub.Priority = &yarn.Priority{Value: priority}
	}
	if err := a.Manager.Submit(ctx, *sub); err != nil {
		return fmt.Errorf("YARN refuses the job: %w", err)
	}
	return nil
}
