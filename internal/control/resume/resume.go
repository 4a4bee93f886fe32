// Package resume decides which jobs of a graph must run.
//
// A result is reused only if the job's signature is the same, and it was made from the very results that
// are reused before it. So whatever runs makes all that follows it run, even across a kill.
package resume

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"github.com/rackfold/rackfold/internal/control/history"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/commit"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/storage"
)

// Wishes are the user's.
type Wishes struct {
	// Rerun and Until name jobs.
	Rerun []string
	Until string
	// All reuses nothing.
	All bool
}

// Place is where a graph's state is.
type Place struct {
	Store   storage.Store
	History history.History
	// DataDir returns a step's folder. It makes nothing.
	DataDir func(key string) string
}

type graph struct {
	*plan.Plan
	Place
	// These are by job.
	outputs  []string // real paths
	lineages [][]bool
	earlier  []plan.Record
	// code has the sums of its files, by path.
	code map[string][]byte
}

// Decide gives the jobs their Steps, and lists their input. It changes no file.
func (place Place) Decide(p *plan.Plan, wishes Wishes) error {
	n := len(p.Jobs)
	g := &graph{p, place, make([]string, n), make([][]bool, n), make([]plan.Record, n), map[string][]byte{}}
	for _, name := range append(slices.Clip(wishes.Rerun), wishes.Until) {
		if name != "" && g.find(name) < 0 {
			return fmt.Errorf("there is no step %q; there are %q", name, g.names())
		}
	}
	if err := g.findOutputs(); err != nil {
		return err
	}
	g.placeSteps()
	for _, file := range g.SideFiles {
		if writer := g.writerOf(file); writer >= 0 {
			return fmt.Errorf("%s is in the output of step %q, but side files and shipped files are taken before any step runs; join with that data, or make it in a run of its own",
				file, g.Jobs[writer].Name)
		}
	}
	for i := range g.Jobs {
		job := &g.Jobs[i]
		if wishes.Until != "" && !g.lineages[g.find(wishes.Until)][i] {
			job.Step.Fate = plan.Hold
			continue
		}
		if err := g.link(i); err != nil {
			return err
		}
		if job.Step == nil {
			continue
		}
		if err := g.recall(i); err != nil {
			return err
		}
		if !wishes.All && !slices.Contains(wishes.Rerun, job.Name) && g.isCurrent(i) {
			job.Step.Fate = plan.Reuse
		}
	}
	g.settle(g.find(wishes.Until))
	return nil
}

func (g *graph) names() (names []string) {
	for _, job := range g.Jobs {
		names = append(names, job.Name)
	}
	return names
}

func (g *graph) find(name string) int {
	return slices.IndexFunc(g.Jobs, func(j plan.Job) bool { return j.Name == name && name != "" })
}

func (g *graph) findOutputs() error {
	for i, job := range g.Jobs {
		if g.lineages[i] = g.Lineage(i); job.Output == "" {
			continue
		}
		dir := g.realPath(job.Output)
		for other, taken := range g.outputs {
			if taken != "" && (storage.Within(dir, taken) || storage.Within(taken, dir)) {
				return fmt.Errorf("outputs %s and %s are the same folder, or one is inside the other; give each its own", g.Jobs[other].Output, job.Output)
			}
		}
		g.outputs[i] = dir
	}
	return nil
}

// placeSteps knows a job by its output or, if it has none, by its name and the first output that needs it.
// So runs of one graph for different days stay apart, and runs that share data cannot both be writing.
func (g *graph) placeSteps() {
	namesakes := map[string]int{}
	for i := range g.Jobs {
		job, identity := &g.Jobs[i], g.outputs[i]
		namesakes[job.Name]++
		for later := i; later < len(g.Jobs) && identity == ""; later++ {
			if g.outputs[later] != "" && g.lineages[later][i] {
				identity = fmt.Sprintf("%q %q %d %q", g.Graph, job.Name, namesakes[job.Name], g.outputs[later])
			}
		}
		if identity == "" || job.Keep > 0 { // what the program reads is not stored
			continue
		}
		key := fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, os.Geteuid(), identity)))
		if job.Step = (&plan.Step{Key: key, Dir: g.DataDir(key)}); job.Passes {
			job.Output = storage.Qualified(storage.Join(job.Step.Dir, "output"))
			g.outputs[i] = g.realPath(job.Output)
		}
	}
}

// realPath leaves a faulty path to the checks that follow.
func (g *graph) realPath(written string) string {
	if target, err := storage.Locate(g.Store, written); err == nil {
		return target
	}
	return written
}

// recall reads a job's last record, and starts its next.
func (g *graph) recall(i int) (err error) {
	step := g.Jobs[i].Step
	step.Record = plan.Record{Version: plan.RecordVersion, Graph: g.Graph}
	if step.Record.Signature, err = g.sign(i); err != nil {
		return fmt.Errorf("step %q: %w", g.Jobs[i].Name, err)
	}
	earlier, err := g.History.Record(step.Key)
	if step.Last = earlier.Job; err != nil || earlier.Graph != g.Graph {
		return err
	}
	// A run may die between its record and its commit.
	if g.earlier[i], step.Record.Replaced = earlier, earlier.Files; earlier.Files == nil || earlier.Replaced != nil && commit.Holds(g.Store, g.outputs[i], earlier.Replaced) {
		step.Record.Replaced = earlier.Replaced
	}
	return nil
}

func (g *graph) isCurrent(i int) bool {
	job, earlier := g.Jobs[i], g.earlier[i]
	var needs []ids.Job
	for _, before := range job.After {
		needs = append(needs, g.earlier[before].Job)
	}
	return earlier.Job != (ids.Job{}) && earlier.Signature == job.Step.Record.Signature && slices.Equal(earlier.Needs, needs) &&
		(job.Output == "" || job.Passes || commit.Holds(g.Store, g.outputs[i], earlier.Files))
}

// settle also runs each job whose data is wanted and gone, and all that follow a job that runs.
func (g *graph) settle(wanted int) {
	runs := func(i int) bool { return g.Jobs[i].Fate() == plan.Run }
	checked := map[int]bool{}
	for changed := true; changed; {
		changed = false
		for i, job := range g.Jobs {
			if job.Fate() != plan.Reuse {
				continue
			}
			isWanted := i == wanted
			for later := i + 1; later < len(g.Jobs) && !checked[i]; later++ {
				isWanted = isWanted || runs(later) && g.needsData(later, i)
			}
			if slices.ContainsFunc(job.After, runs) || isWanted && !checked[i] && !g.hasData(i) {
				job.Step.Fate, changed = plan.Run, true
			}
			checked[i] = checked[i] || isWanted
		}
	}
	for i, job := range g.Jobs {
		if job.Fate() == plan.Reuse {
			job.Step.Record = g.earlier[i]
		}
	}
}

// needsData counts bad records too, since each output lists all that it lacks.
func (g *graph) needsData(reader, writer int) bool {
	return slices.Contains(g.Jobs[reader].Reads, writer) || g.lineages[reader][writer] && slices.ContainsFunc(g.earlier[writer].Data, func(file plan.DataFile) bool {
		return file.Channel == 0 || slices.ContainsFunc(g.Jobs[reader].Inputs, func(in plan.Input) bool { return in.Channel == file.Channel })
	})
}

func (g *graph) hasData(i int) bool {
	job, earlier := g.Jobs[i], g.earlier[i]
	if job.Passes && !commit.Holds(g.Store, g.outputs[i], earlier.Files) {
		return false
	}
	present, _ := DataFiles(g.Store, job.Step.Dir)
	for _, file := range earlier.Data {
		if now := present[file.Name]; now.Size != file.Size || !now.Modified.Equal(file.Modified) || !g.isIntact(storage.Join(job.Step.Dir, file.Name), file) {
			return false
		}
	}
	return true
}

// isIntact finds what a power cut has done to a local channel, which is never synced.
func (g *graph) isIntact(path string, data plan.DataFile) bool {
	if data.Channel == 0 || !storage.IsLocal(path) {
		return true
	}
	file, err := g.Store.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	return format.CheckStored(file, data.Length) == nil
}

// DataFiles lists a step's folder, by name.
func DataFiles(store storage.Store, dir string) (map[string]commit.File, error) {
	entries, err := store.List(dir)
	files := map[string]commit.File{}
	for _, entry := range entries {
		name := entry.Path[len(dir)+1:]
		files[name] = commit.File{Name: name, Size: entry.Size, Modified: entry.Modified.UTC()}
	}
	return files, err
}

// Finish removes the data between the steps of a graph whose jobs have all succeeded, unless some were held back.
func Finish(store storage.Editor, jobs []plan.Job) {
	if slices.ContainsFunc(jobs, func(j plan.Job) bool { return j.Fate() == plan.Hold }) {
		return
	}
	for _, job := range jobs {
		if job.Step != nil {
			_ = store.Remove(job.Step.Dir) // else a later sweep has it
		}
	}
}
