// Package plan describes jobs with no types left in them: what they read, run and write.
//
// Jobs pass records on through channels. A channel is a number above 0, and holds the stored files that
// any tasks wrote for it.
package plan

import (
	"crypto/sha256"
	"fmt"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
)

// Plan is jobs, each after those that it waits for.
type Plan struct {
	Jobs []Job
	// SideFiles are what tasks read apart from their input.
	SideFiles []string
	Warnings  []string
	// Setup, if not nil, makes the given folder for the tasks, once the jobs have passed their checks.
	Setup func(dir string) error
	// Graph, unless empty, names the plan from one run to the next, which can then resume.
	Graph string
}

// Job is one pass of maps, with at most one shuffle.
type Job struct {
	Name   string
	Inputs []Input // one for each of Body.Sources
	// Listed, if not nil, has each input's files as the client found them.
	Listed [][]storage.Info
	// After has the places in the plan of the jobs that must succeed first.
	After []int
	// Reads has those of them, or of theirs, whose output its Late paths reach.
	Reads []int
	// Output is a folder, and Keep a channel for the client to read. A job has at most one of the two.
	Output   string
	Keep     int
	Settings settings.Settings
	// Passes gives a job with no Output a temporary one, for others to read.
	Passes bool
	// Definition and the files of Code are all that decides its result, besides its settings and inputs.
	Definition string
	Code       []string
	// Step is nil unless the job can be resumed.
	Step *Step
	// Body has no Reduce if the job is map-only.
	Body task.Body
}

// Input is files, a channel, or else row numbers.
type Input struct {
	// Path is a file, a folder, a glob or a list.
	Path string
	// More is further paths, each of the same form.
	More []string
	// Late has the paths that other jobs of the plan write, so that they can be listed only after those.
	Late    []string
	Channel int
	// ByPart gives each file of the channel a map, so that a job with no reducers keeps the parts as they are.
	ByPart    bool
	Splitting Splitting
	Lines     int // for ByLines; 0 leaves it to the settings
	Generated bool
	Rows      int64
}

// StepPrefix and a job's name make a path that stands for its output.
const StepPrefix = "step:"

// Paths returns all that the input names.
func (in Input) Paths() []string {
	if in.Channel > 0 || in.Generated {
		return nil
	}
	return append([]string{in.Path}, in.More...)
}

// List finds the files of some of a job's paths.
func (j Job) List(store storage.Store, paths []string) (files []storage.Info, err error) {
	subfolders := format.RefuseSubfolders
	if settings.Recursive.Get(j.Settings) {
		subfolders = format.ReadSubfolders
	} else if settings.IgnoreSubdirs.Get(j.Settings) {
		subfolders = format.SkipSubfolders
	}
	for _, path := range paths {
		more, err := format.List(store, path, subfolders)
		if err != nil {
			return nil, PathError{err}
		}
		files = append(files, more...)
	}
	return files, nil
}

// Splitting is how files are shared among maps.
type Splitting uint8

const (
	// PackMany gives each split a map, unless there are many small files.
	PackMany Splitting = iota
	// OldAPI gives each split a map, and takes mapreduce.job.maps as a goal.
	OldAPI
	// PackAll fills each map up to the split size.
	PackAll
	// ByLines gives each map mapreduce.input.lineinputformat.linespermap lines.
	ByLines
)

// PathError is a fault in a job's input or output that was found before it started.
type PathError struct{ Err error }

func (e PathError) Error() string { return e.Err.Error() }
func (e PathError) Unwrap() error { return e.Err }

// Fingerprint differs between plans that a worker must not mistake for each other. It leaves out the
// output, whose name may come from the clock, and which only the coordinator uses.
func (p Plan) Fingerprint() string {
	hash := sha256.New()
	for _, job := range p.Jobs {
		body := job.Body
		_, _ = fmt.Fprintf(hash, "%q %#v %v %d %v %v %v\n", job.Name, job.Inputs, job.After, job.Keep, body.NewCombiner != nil, body.Reduce != nil, body.TotalOrder)
		for _, source := range body.Sources {
			_, _ = fmt.Fprintf(hash, "%#v\n", source.Layout)
		}
	}
	_, _ = fmt.Fprintf(hash, "%q", p.SideFiles)
	return fmt.Sprintf("%x", hash.Sum(nil))
}
