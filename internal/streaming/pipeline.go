package streaming

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rackfold/rackfold/internal/client"
	"github.com/rackfold/rackfold/internal/control/resume"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/pipeline"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/settings"
)

// Pipeline is a command line of `rackfold run`.
type Pipeline struct {
	File    string
	Params  map[string]string
	Sources settings.Sources
	resume.Wishes
	DryRun, Overwrite, Quiet, Background bool
}

// Main runs it, and returns the exit status.
func (p Pipeline) Main(name string, console io.Writer) int {
	return exitStatus(name, console, func(ctx context.Context) error {
		err := p.run(ctx, console)
		if _, placed := errors.AsType[pipeline.Error](err); placed {
			return fmt.Errorf("%s:%w", p.File, err)
		}
		return err
	})
}

func (p Pipeline) read() (f pipeline.File, err error) {
	file, err := os.Open(p.File)
	if err != nil {
		return f, err
	}
	defer func() { _ = file.Close() }() // it was only read
	return pipeline.Read(file, p.Params)
}

func (p Pipeline) run(ctx context.Context, console io.Writer) error {
	file, err := p.read()
	if err != nil {
		return err
	}
	var definitions []string
	for _, setting := range file.Settings {
		if err := checkSetting(setting); err != nil {
			return err
		}
		definitions = append(definitions, setting.Value)
	}
	p.Sources.Definitions = append(definitions, p.Sources.Definitions...)
	shared, err := p.Sources.Load()
	if err == nil {
		shared, _, err = shared.OnSite() // each step has the warnings
	}
	if err != nil {
		return err
	}
	store := &mount.Table{Settings: shared}
	defer store.Close()
	steps, compiled, warnings, err := p.compile(file, store)
	if err != nil {
		return err
	}
	request, err := newRequest(store, shared, steps...)
	if err != nil {
		return err
	}
	if request.Graph, err = filepath.Abs(p.File); err != nil {
		return err
	}
	if p.DryRun {
		request.DryRun = os.Stdout
	}
	if p.Background && !onYARN(shared) {
		warnings = append(warnings, "--background has no effect: it needs YARN")
	}
	request.Graph = fmt.Sprintf("%+q", request.Graph) // which JSON keeps, even if it is not UTF-8
	request.Warnings, request.Resume, request.Overwrite, request.Quiet, request.Background, request.Console = warnings, p.Wishes, p.Overwrite, p.Quiet, p.Background, console
	outcomes, err := client.Run(ctx, request)
	for i, outcome := range outcomes {
		if outcome.Err == nil && outcome.Ran {
			compiled[steps[i].Name].warnOfOddities(outcome.Counters, console)
		}
	}
	return err
}

func checkSetting(setting pipeline.Text) error {
	key, value, ok := strings.Cut(setting.Value, "=")
	if !ok {
		return setting.Errorf("write a setting as key: value")
	}
	if err := (settings.Settings{}).Set(key, value); err != nil && !strings.Contains(value, "${") {
		return setting.Errorf("%w", err)
	}
	return nil
}

// compile returns the steps, each behind those that it waits for.
func (p Pipeline) compile(file pipeline.File, store *mount.Table) (steps []step, compiled map[string]*job, warnings []string, err error) {
	byName, compiled := map[string]step{}, map[string]*job{}
	var jobs []plan.Job
	var names []string
	for _, s := range file.Steps {
		names = append(names, s.Name.Value)
	}
	for _, s := range file.Steps {
		l, after, err := p.readStep(s, names)
		if err != nil {
			return nil, nil, nil, err
		}
		name := s.Name.Value
		if err = l.settle(); err == nil {
			l.store = store
			compiled[name], err = l.compile()
		}
		if err == nil {
			byName[name], err = l.step(name, l.spec, l.settings)
		}
		if err != nil {
			return nil, nil, nil, s.Name.Errorf("step %s: %w", name, err)
		}
		for _, warning := range l.warnings {
			warnings = append(warnings, fmt.Sprintf("step %s: %s", name, warning))
		}
		job := byName[name].Job
		job.After, job.Passes, job.Code = after, job.Output == "", compiled[name].code(l.ships)
		jobs = append(jobs, job)
	}
	ordered, err := plan.Order(jobs)
	if cycle, ok := errors.AsType[plan.CycleError](err); ok {
		return nil, nil, nil, file.Steps[slices.Index(names, cycle[0])].Name.Errorf("%w", err)
	}
	for i, job := range jobs {
		if job.Passes && !slices.ContainsFunc(jobs, func(other plan.Job) bool { return slices.Contains(other.After, i) }) {
			return nil, nil, nil, file.Steps[i].Name.Errorf("step %s has no output, and no step reads %s%[1]s, so its result would be lost", job.Name, plan.StepPrefix)
		}
	}
	for _, job := range ordered {
		steps = append(steps, step{job, byName[job.Name].source, byName[job.Name].ships})
	}
	return steps, compiled, warnings, nil
}

// readStep also returns the places of the steps that it waits for.
func (p Pipeline) readStep(s pipeline.Step, names []string) (l *line, after []int, err error) {
	l = &line{spec: spec{Folder: fmt.Sprintf("%x", xxh3.HashString(s.Name.Value))}, sources: settings.Sources{Files: slices.Clone(p.Sources.Files), Definitions: slices.Clone(p.Sources.Definitions)}}
	waitFor := func(name string) error {
		if after = append(after, slices.Index(names, name)); !slices.Contains(names, name) {
			return fmt.Errorf("there is no step %q; there are %s", name, strings.Join(names, ", "))
		}
		return nil
	}
	options := l.options()
	for _, ofTheRun := range []string{"background", "overwrite", "check", "help", "h", "info", "fs", "dfs", "jt"} {
		delete(options, ofTheRun)
	}
	options["after"], options["settings"] = option{set: waitFor}, options["D"]
	for _, written := range s.Options {
		name := written.Name.Value
		o, known := options[name]
		switch {
		case !known:
			return nil, nil, written.Name.Errorf("%s", strings.Replace(unknownOption(name, name, options).Error(), "mean -", "mean ", 1))
		case len(written.Values) == 0 && (o.once || o.on != nil):
			return nil, nil, written.Name.Errorf("%s has no value", name)
		case len(written.Values) > 1 && (o.once || o.on != nil):
			return nil, nil, written.Values[1].Errorf("%s takes one value, and not a list", name)
		}
		for _, value := range written.Values {
			if err := p.apply(name, o, value, waitFor); err != nil {
				return nil, nil, err
			}
		}
	}
	if len(l.Inputs) == 0 {
		return nil, nil, s.Name.Errorf("step %s has no input", s.Name.Value)
	}
	return l, after, nil
}

var keysOfTheRun = []string{
	settings.Framework.Name, settings.DefaultFS.Name, settings.Queue.Name, settings.Priority.Name, settings.Tags.Name, settings.NodeLabel.Name, settings.MasterMemoryMB.Name,
}

// apply gives an option one value.
func (p Pipeline) apply(name string, o option, value pipeline.Text, waitFor func(string) error) (err error) {
	text := value.Value
	switch {
	case o.on != nil && text == "true":
		o.on()
		return nil
	case o.on != nil && text == "false":
		return nil
	case o.on != nil:
		return value.Errorf("%s is true or false, and not %q", name, text)
	case text == "":
		return value.Errorf("%s is empty", name)
	}
	switch name {
	case "settings", "D", "jobconf":
		if err := checkSetting(value); err != nil {
			return err
		}
		if key, _, _ := strings.Cut(text, "="); slices.Contains(keysOfTheRun, key) {
			err = fmt.Errorf("%s holds for all steps; move it to the file's own settings", key)
		}
	case "numReduceTasks":
		err = (settings.Settings{}).Set(settings.Reduces.Name, text)
	case "input", "output":
		if text == pipePath || text == "/dev/stdin" || text == "/dev/stdout" || name == "output" && strings.HasPrefix(text, plan.StepPrefix) {
			err = fmt.Errorf("a step's %s cannot be %s", name, text)
		}
		for piece := range strings.SplitSeq(text, ",") {
			switch step, found := strings.CutPrefix(piece, plan.StepPrefix); {
			case err != nil:
			case found:
				err = waitFor(step)
			case strings.HasPrefix(piece, " "):
				err = fmt.Errorf("%q starts with a space; write several paths as a list, in [ ]", piece)
			case strings.HasPrefix(piece, "~/"):
				err = errors.New("no shell expands ~ here; write the whole path")
			}
		}
	case "files", "file", "archives", "cacheFile", "cacheArchive", "conf":
		if err := o.set(besideFile(p.File, text)); err != nil {
			return value.Errorf("%w (files are taken before any step runs, from beside this one)", err)
		}
		return nil
	}
	if err == nil {
		err = o.set(text)
	}
	if err != nil {
		return value.Errorf("%w", err)
	}
	return nil
}

// besideFile makes the relative paths of a list start from a file's folder.
func besideFile(file, list string) string {
	dir := filepath.Dir(file)
	if isFile(filepath.Join(dir, list)) {
		return filepath.Join(dir, list)
	}
	paths := strings.Split(list, ",")
	for i, path := range paths {
		if path = strings.TrimSpace(path); !filepath.IsAbs(path) && !strings.Contains(path, ":/") {
			path = dir + "/" + path
		}
		paths[i] = path
	}
	return strings.Join(paths, ",")
}
