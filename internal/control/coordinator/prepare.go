package coordinator

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/rackfold/rackfold/internal/control/driver"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
)

// Site is where a plan runs.
type Site struct {
	Store storage.Store
	// Published returns the file lists of the jobs that wrote an output before.
	Published func(dir string) ([][]commit.File, error)
	Past      Past
	// OnCluster makes Capacity that of the largest container.
	OnCluster bool
	// Machine is all that there is, and Capacity the part that the workers may take.
	Machine, Capacity sched.Resources
}

// Job is a job that has passed every check that needs no worker.
type Job struct {
	plan.Job        // with what we chose filled in to its settings
	Name     string // as it is shown
	site     Site
	files    [][]format.Split // by input; nil for a channel
	output   *commit.Output   // nil if it writes no folder
	past     *pastJob
	done     bool // in the past
	located  located

	// These are whole once the jobs that it waits for have succeeded.
	maps   []mapTask
	size   int64
	phases [ids.Kinds]sched.Phase
}

// Prepare checks the jobs, and finds their input. It changes nothing.
func (site Site) Prepare(p plan.Plan, overwrite bool) ([]*Job, error) {
	var prepared []*Job
	for i, spec := range p.Jobs {
		j, err := site.prepare(spec, site.Past[i+1], overwrite)
		if err != nil {
			return nil, err
		}
		prepared = append(prepared, j)
	}
	read, err := site.findSideFiles(p.SideFiles)
	if err != nil {
		return nil, err
	}
	for _, j := range prepared {
		files, err := j.findInput()
		if err != nil {
			return nil, err
		}
		read = append(read, files...)
	}
	for _, j := range prepared {
		if j.output != nil {
			if err := j.output.CheckInputs(read); err != nil {
				return nil, err
			}
		}
	}
	return prepared, nil
}

func (site Site) prepare(spec plan.Job, past *pastJob, overwrite bool) (j *Job, err error) {
	s := spec.Settings.With(nil)
	j = &Job{Job: spec, site: site, past: past, done: past.isDone(site.Store), located: located{}}
	j.Name, j.Settings = cmp.Or(settings.JobName.Get(s), spec.Name), s
	for kind := range ids.Kinds {
		if j.phases[kind], err = site.sizePhase(kind, s); err != nil && (kind != ids.Reduce || spec.Body.Reduce != nil) {
			return nil, err
		}
	}
	for kind, phase := range j.phases {
		s[task.KeysOf(ids.Kind(kind)).MemoryMB.Name] = strconv.Itoa(phase.Shape.MemoryMB)
	}
	if _, err := task.RingBytes(s); err != nil && spec.Body.Reduce != nil {
		return nil, err
	}
	if spec.Output == "" || j.done || j.Fate() != plan.Run {
		return j, nil
	}
	options := commit.Options{
		Path: spec.Output, MarkSuccess: settings.MarkSuccess.Get(s), Trial: settings.Sample.Get(s) > 0,
		Overwrite: overwrite, Disposable: spec.Passes, Published: site.Published,
	}
	if spec.Step != nil {
		options.Own = spec.Step.Record.Replaced
	}
	if j.output, err = commit.Check(site.Store, options); err != nil {
		return nil, plan.PathError{Err: err}
	}
	return j, site.checkShared("output", j.output.Dir)
}

// checkShared refuses a path that would mean another file on each node.
func (site Site) checkShared(what, path string) error {
	if site.OnCluster && storage.IsLocal(path) {
		return plan.PathError{Err: fmt.Errorf("%s %s is on this machine, and the job runs on YARN; put it on HDFS, or run here with -D %s=local", what, path, settings.Framework.Name)}
	}
	return nil
}

func (site Site) findSideFiles(paths []string) (files []storage.Info, err error) {
	for _, path := range paths {
		var info storage.Info
		resolved, err := site.Store.Resolve(path)
		if err == nil {
			info, err = site.Store.Stat(resolved)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("side file %s does not exist, as %s", path, storage.Qualified(resolved))
		case err != nil:
			return nil, fmt.Errorf("side file %s: %w", path, err)
		case info.Kind != storage.Regular:
			return nil, fmt.Errorf("side file %s is a folder, a pipe or a device; each worker reads it, so it must be a regular file", path)
		}
		files = append(files, info)
	}
	return files, nil
}

// findInput lists the job's files, and plans its tasks unless it must wait.
func (j *Job) findInput() (all []storage.Info, err error) {
	if j.Fate() == plan.Hold {
		return nil, nil
	}
	j.files = make([][]format.Split, len(j.Inputs))
	for i, input := range j.Inputs {
		if len(j.Listed) == i {
			files, err := j.List(j.site.Store, input.Paths())
			if err != nil {
				return nil, err
			}
			j.Listed = append(j.Listed, files)
		}
		if err := j.take(i, j.Listed[i]); err != nil {
			return nil, err
		}
		all = append(all, j.Listed[i]...)
	}
	if len(j.After) == 0 && j.Fate() == plan.Run {
		err = j.planTasks(nil)
	}
	return all, err
}

// findLateInput lists again each input that names another job's output.
func (j *Job) findLateInput() error {
	for i, input := range j.Inputs {
		if input.Late != nil {
			files, err := j.List(j.site.Store, input.Paths())
			if err = cmp.Or(err, j.take(i, files)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *Job) take(input int, files []storage.Info) (err error) {
	for _, file := range files {
		if err := j.site.checkShared("input", file.Path); err != nil {
			return err
		}
	}
	j.located.add(files)
	if j.files[input], err = format.Wholes(files, j.Body.Sources[input].Layout.Kind); err != nil {
		return plan.PathError{Err: err}
	}
	return nil
}

// Tasks returns the numbers of maps and reducers, which are known only for a job that waits for no other.
func (j *Job) Tasks() (maps, reduces int) { return len(j.maps), j.reduces() }

func (j *Job) reduces() int { return j.phases[ids.Reduce].Tasks }

// sizePhase settles the memory of a kind of task, and sees that one fits.
func (site Site) sizePhase(kind ids.Kind, s settings.Settings) (sched.Phase, error) {
	keys := task.KeysOf(kind)
	// Where memory is short, it is better to use every core with less than to leave some idle.
	chosen := min(keys.MemoryMB.Get(nil), max(site.Machine.MemoryMB/site.Machine.Vcores, minChosenMemoryMB))
	chosen = max(min(max(chosen, task.WantedMemoryMB(kind, s)), site.Capacity.MemoryMB), settings.MinMemoryMB)
	need := sched.Resources{MemoryMB: keys.MemoryMB.Or(s, chosen), Vcores: keys.Vcores.Get(s)}
	phase := driver.Phase(kind, s)
	phase.Shape = sched.Shape{Resources: need, TraceGC: keys.JavaOptions(s).TraceGC}
	if settings.CheckMemory.Get(s) { // our choosing less must not kill what would run on Hadoop
		phase.Shape.LimitMB = max(need.MemoryMB, keys.MemoryMB.Get(s))
	}
	switch {
	case site.OnCluster && site.Capacity.Fits(need) == 0:
		return phase, fmt.Errorf("%s is %d and %s is %d, but the cluster's largest container has %d MiB and %d cores; lower them",
			keys.MemoryMB.Name, need.MemoryMB, keys.Vcores.Name, need.Vcores, site.Capacity.MemoryMB, site.Capacity.Vcores)
	case need.MemoryMB > site.Capacity.MemoryMB:
		return phase, fmt.Errorf("%s is %d, but the workers have only %d MiB in all, from this machine and %s; lower it",
			keys.MemoryMB.Name, need.MemoryMB, site.Capacity.MemoryMB, settings.NodeMemoryMB.Name)
	case need.Vcores > site.Capacity.Vcores:
		return phase, fmt.Errorf("%s is %d, but the workers have only %d in all, from this machine and %s; lower it",
			keys.Vcores.Name, need.Vcores, site.Capacity.Vcores, settings.NodeVcores.Name)
	}
	return phase, nil
}
