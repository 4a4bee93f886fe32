package coordinator

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/rackfold/rackfold/internal/control/history"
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
	Store   storage.Store
	History history.History
	// Machine is all that there is, and Capacity the part that the workers may take.
	Machine, Capacity sched.Resources
}

// Job is a job that has passed every check that needs no worker.
type Job struct {
	name     string
	settings settings.Settings // with what we chose filled in
	splits   []format.Split
	phases   [ids.Kinds]sched.Phase
	output   *commit.Output
}

// Prepare checks the jobs, and plans their tasks. It changes nothing.
func (site Site) Prepare(jobs []plan.Job, overwrite bool) ([]*Job, error) {
	var prepared []*Job
	var inputs []storage.Info
	writers := map[string]string{}
	for _, spec := range jobs {
		j, files, err := site.prepare(spec, overwrite)
		if err != nil {
			return nil, err
		}
		if other, taken := writers[j.output.Dir]; taken {
			return nil, fmt.Errorf("output %s is written by both %q and %q; give each its own", spec.Output, other, j.name)
		}
		writers[j.output.Dir] = j.name
		prepared, inputs = append(prepared, j), append(inputs, files...)
	}
	for _, j := range prepared {
		if err := j.output.CheckInputs(inputs); err != nil {
			return nil, err
		}
	}
	return prepared, nil
}

func (site Site) prepare(spec plan.Job, overwrite bool) (j *Job, files []storage.Info, err error) {
	s := spec.Settings.With(nil)
	j = &Job{name: cmp.Or(settings.JobName.Get(s), spec.Name), settings: s}
	for kind := range ids.Kinds {
		if j.phases[kind], err = site.sizePhase(kind, s); err != nil && (kind != ids.Reduce || spec.Body.Reduce != nil) {
			return nil, nil, err
		}
	}
	j.output, err = commit.Check(site.Store, commit.Options{
		Path: spec.Output, MarkSuccess: settings.MarkSuccess.Get(s), Overwrite: overwrite, Published: site.History.Published,
	})
	if err != nil {
		return nil, nil, err
	}
	var size int64
	if spec.Generated {
		size = min(spec.Rows, 1<<50) * bytesPerRow
		j.splits = format.SplitRows(spec.Rows, max(settings.Maps.Or(s, partsFor(size)), 1))
	} else {
		if files, err = format.List(site.Store, spec.Input, subfolders(s)); err != nil {
			return nil, nil, err
		}
		for _, file := range files {
			size += file.Size
		}
		if j.splits, err = site.split(files, size, spec.Body, s, j.phases[ids.Map].Shape); err != nil {
			return nil, nil, err
		}
	}
	j.phases[ids.Map].Tasks = len(j.splits)
	if spec.Body.Reduce != nil {
		j.phases[ids.Reduce].Tasks = settings.Reduces.Or(s, partsFor(size))
	}
	if spec.Body.TotalOrder && j.reduces() > 1 && len(j.splits) > 0 {
		j.phases[ids.Sample].Tasks = 1
	}
	s[settings.Maps.Name], s[settings.Reduces.Name] = strconv.Itoa(len(j.splits)), strconv.Itoa(j.reduces())
	return j, files, nil
}

func (j *Job) reduces() int { return j.phases[ids.Reduce].Tasks }

func subfolders(s settings.Settings) format.Subfolders {
	switch {
	case settings.Recursive.Get(s):
		return format.ReadSubfolders
	case settings.IgnoreSubdirs.Get(s):
		return format.SkipSubfolders
	default:
		return format.RefuseSubfolders
	}
}

func (site Site) split(files []storage.Info, size int64, body task.Body, s settings.Settings, shape sched.Shape) ([]format.Split, error) {
	block := evenShare(size, int64(partsFor(size)))
	if body.Reduce != nil {
		ring, err := task.RingBytes(s)
		if err != nil {
			return nil, err
		}
		slots := min(site.Capacity.MemoryMB/shape.MemoryMB, site.Capacity.Vcores/shape.Vcores)
		block = chooseBlockSize(size, slots, int64(float64(ring)*settings.SpillPercent.Get(s)), body.NewCombiner != nil)
	}
	block = settings.LocalBlockSize.Or(s, block)
	return format.SplitFiles(files, format.SplitSize(settings.SplitMinSize.Get(s), settings.SplitMaxSize.Get(s), block))
}

// sizePhase settles the memory of a kind of task, in s too, and sees that one fits.
func (site Site) sizePhase(kind ids.Kind, s settings.Settings) (sched.Phase, error) {
	keys := task.KeysOf(kind)
	// Where memory is short, it is better to use every core with less than to leave some idle.
	chosen := min(keys.MemoryMB.Get(nil), max(site.Machine.MemoryMB/site.Machine.Vcores, minChosenMemoryMB))
	chosen = max(min(max(chosen, task.WantedMemoryMB(kind, s)), site.Capacity.MemoryMB), settings.MinMemoryMB)
	need := sched.Resources{MemoryMB: keys.MemoryMB.Or(s, chosen), Vcores: keys.Vcores.Get(s)}
	s[keys.MemoryMB.Name] = strconv.Itoa(need.MemoryMB)
	phase := sched.Phase{Shape: sched.Shape{Resources: need, TraceGC: keys.JavaOptions(s).TraceGC}, MaxAttempts: keys.MaxAttempts.Get(s)}
	switch {
	case need.MemoryMB > site.Capacity.MemoryMB:
		return phase, fmt.Errorf("%s is %d, but the workers have only %d MiB in all, from this machine and %s; lower it",
			keys.MemoryMB.Name, need.MemoryMB, site.Capacity.MemoryMB, settings.NodeMemoryMB.Name)
	case need.Vcores > site.Capacity.Vcores:
		return phase, fmt.Errorf("%s is %d, but the workers have only %d cores in all, from this machine and %s; lower it",
			keys.Vcores.Name, need.Vcores, site.Capacity.Vcores, settings.NodeVcores.Name)
	}
	return phase, nil
}
