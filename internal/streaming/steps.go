package streaming

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rackfold/rackfold/internal/client"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/ship"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

const planName = "streaming"

// jobSource is what a worker compiles.
type jobSource struct {
	Spec     spec
	Settings settings.Settings
}

// Init lets this process work on Streaming jobs. It must come before rackfold.Init.
func Init() {
	client.Register(planName, func(program wire.Program) (bodies []task.Body, err error) {
		var sources []jobSource
		if err := gob.NewDecoder(bytes.NewReader(program.Args)).Decode(&sources); err != nil {
			return nil, err
		}
		for _, source := range sources {
			j, err := compile(source.Spec, source.Settings)
			if err != nil {
				return nil, err
			}
			bodies = append(bodies, j.body())
		}
		return bodies, nil
	})
}

// step is a job that is ready for a plan.
type step struct {
	plan.Job
	source jobSource
	ships  []ship.File
}

func (l *line) step(name string, s spec, set settings.Settings) (step, error) {
	qualified := func(path string) string {
		if resolved, err := l.store.Resolve(path); err == nil && !strings.HasPrefix(path, plan.StepPrefix) { // the run reports a fault
			return storage.Qualified(resolved)
		}
		return path
	}
	inputs := make([]string, len(s.Inputs))
	for i, input := range s.Inputs {
		inputs[i] = qualified(input)
	}
	set = set.With(settings.Settings{"mapreduce.input.fileinputformat.inputdir": strings.Join(inputs, ","), "mapreduce.output.fileoutputformat.outputdir": qualified(s.Output)})
	j, err := compile(s, set)
	if err != nil {
		return step{}, err
	}
	return step{plan.Job{
		Name: name, Output: s.Output, Settings: settings.Settings{settings.JobName.Name: name}.With(set), Body: j.body(),
		Inputs:     []plan.Input{{Path: s.Inputs[0], More: s.Inputs[1:], Splitting: j.input.splitting}},
		Definition: fmt.Sprintf("%#v %#v", s, l.ships),
	}, jobSource{s, set}, l.ships}, nil
}

// newRequest takes steps that are in order.
func newRequest(store storage.Store, shared settings.Settings, steps ...step) (request client.Request, err error) {
	var sources []jobSource
	for _, s := range steps {
		request.Jobs, sources = append(request.Jobs, s.Job), append(sources, s.source)
		for _, file := range s.ships {
			if isFile(file.Path) { // so that no output replaces it
				request.SideFiles = append(request.SideFiles, storage.Qualified(file.Path))
			}
		}
	}
	request.Setup = func(dir string) error {
		for _, s := range steps {
			files, err := ship.Fetch(store, s.ships, filepath.Join(dir+"-fetched", s.source.Spec.Folder))
			if err == nil && len(files) > 0 {
				err = ship.Localize(files, filepath.Join(dir, s.source.Spec.Folder))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	var args bytes.Buffer
	err = gob.NewEncoder(&args).Encode(sources)
	request.Program = wire.Program{Plan: planName, Args: args.Bytes(), Settings: shared}
	return request, err
}
