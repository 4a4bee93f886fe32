package resume

import (
	"fmt"
	"slices"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

// writerOf returns the job whose output holds a path, or -1.
func (g *graph) writerOf(path string) int {
	target := g.realPath(path)
	return slices.IndexFunc(g.outputs, func(dir string) bool { return dir != "" && storage.Within(target, dir) })
}

// link finds the paths of a job's input that reach other jobs' outputs, and lists all files outside those.
func (g *graph) link(i int) error {
	job := &g.Jobs[i]
	job.Inputs, job.Listed = slices.Clone(job.Inputs), make([][]storage.Info, len(job.Inputs))
	for n := range job.Inputs {
		input := &job.Inputs[n]
		var paths []string
		for _, list := range input.Paths() {
			for _, path := range format.Patterns(g.Store, list) {
				if named := slices.IndexFunc(g.Jobs, func(j plan.Job) bool { return path == plan.StepPrefix+j.Name && j.Output != "" }); named >= 0 {
					path = storage.Qualified(g.outputs[named])
				}
				isLate, err := g.noteWriters(i, path)
				if paths = append(paths, path); err != nil {
					return err
				} else if isLate {
					input.Late = append(input.Late, path)
				}
			}
		}
		if input.Late != nil {
			input.Path, input.More = paths[0], paths[1:]
		}
		for _, path := range input.Paths() {
			files, err := job.List(g.Store, []string{path})
			if slices.Contains(input.Late, path) { // any fault is found again when the job starts
				files = slices.DeleteFunc(files, func(file storage.Info) bool { return slices.Contains(job.Reads, g.writerOf(file.Path)) })
			} else if err != nil {
				return err
			}
			job.Listed[n] = append(job.Listed[n], files...)
		}
	}
	return nil
}

// noteWriters reports whether a path of a job's input reaches the output of any other.
func (g *graph) noteWriters(i int, path string) (found bool, err error) {
	job := &g.Jobs[i]
	for writer, dir := range g.outputs {
		if writer == i || dir == "" || !format.Reaches(g.Store, path, dir, settings.Recursive.Get(job.Settings)) {
			continue
		}
		if !g.lineages[i][writer] {
			return false, fmt.Errorf("step %q reads %s, which step %q writes to, but does not wait for it; pass it that step's data, or run it after that step", job.Name, path, g.Jobs[writer].Name)
		}
		found, job.Reads = true, append(job.Reads, writer)
	}
	return found, nil
}
