package rackfold

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/rackfold/rackfold/internal/client"
	"github.com/rackfold/rackfold/internal/launch/local"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/storage"
)

// ties are what a step's or a write's options say of its job's place in the graph.
type ties struct {
	rename, version string
	after           []string
}

func (t ties) and(later ties) ties {
	return ties{cmp.Or(later.rename, t.rename), t.version + later.version, slices.Concat(t.after, later.after)}
}

// Name names the job of a write that no step comes before, which is otherwise called "map".
func Name(name string) Option { return stepOption(func(o *stepOptions) { o.rename = name }) }

// After makes a job wait for the steps of those names, though it is not given their data. It may then
// read what they write, by its path.
func After(steps ...string) Option {
	return stepOption(func(o *stepOptions) { o.after = append(o.after, steps...) })
}

// Version stands for a step's code, and that of the mappers and the write around it, when a plan is run again.
// Without one, any change to the program reruns the step. With one, you must change it whenever that code,
// or a type that it passes on, changes.
func Version(version string) Option {
	return stepOption(func(o *stepOptions) { o.version = fmt.Sprintf("%q", version) })
}

// Rerun runs the steps of those names, and all that follow them, even if they look up to date.
func Rerun(steps ...string) RunOption {
	return runOption(func(o *runOptions) { o.rerun = append(o.rerun, steps...) })
}

// order adds what After says to the jobs of the drafts, and sorts them.
func (l *lowering) order(jobs []plan.Job) ([]plan.Job, error) {
	var names []string
	for _, job := range jobs {
		names = append(names, job.Name)
	}
	for i, d := range l.drafts {
		for _, name := range d.after {
			if !slices.Contains(names, name) {
				return nil, fmt.Errorf("step %q is to run after %q, but the steps that run are %q", d.Name, name, names)
			}
			for place := range names {
				if names[place] == name {
					jobs[i].After = append(jobs[i].After, place)
				}
			}
		}
	}
	return plan.Order(jobs)
}

// allowResume says what a plan of several jobs is made from. Any job's closures may hold any argument.
func allowResume(request *client.Request) error {
	if len(request.Jobs) < 2 {
		return nil
	}
	request.Graph = request.Program.Plan
	if build, ok := debug.ReadBuildInfo(); ok {
		request.Graph = build.Path + " " + request.Graph
	}
	binary, err := local.OwnBinary()
	for i := range request.Jobs {
		job := &request.Jobs[i]
		if job.Code = request.SideFiles; job.Definition == "" {
			job.Code = append(slices.Clip(job.Code), storage.Qualified(binary))
		}
		job.Definition += fmt.Sprintf("%q %q", request.Program.Args, request.Program.Flags)
	}
	return err
}
