// Package streaming runs Hadoop Streaming jobs: commands that read and write records on their pipes.
//
// A command line becomes a spec and settings. From those two the client and each worker compile the same job.
package streaming

import (
	"cmp"
	"fmt"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
)

// spec is what a command line says that is not a setting.
type spec struct {
	Inputs                    []string
	Output                    string
	Mapper, Combiner, Reducer string
	InputFormat, OutputFormat string
	Env                       []string
	Links                     []string // of the shipped files
	Folder                    string   // that has them, within what a plan ships
	PartitionBy, SortBy       string
	TotalOrder                bool
	Cuts                      [][]byte // the keys in TotalOrderPartitioner's file
}

// types are those of a stream's keys and values.
type types struct{ key, value writable.Type }

type (
	// sink borrows a record's payloads.
	sink func(key, value []byte) error
	// target returns the sink for records of some types.
	target func(types) sink
	// source gives a task's records to a target, and stops at the first error.
	source func(target) error
	// stage is a mapper, a combiner or a reducer.
	stage func(a *attempt, in source, out target) error
)

// job is a compiled spec.
type job struct {
	spec
	settings                  settings.Settings
	input                     inputFormat
	output                    outputFormat
	mapper, combiner, reducer stage // combiner may be nil
	commands                  []*command
	// shuffled and written are the types that Hadoop would have been told of.
	shuffled, written types
	order             order
	mapOnly           bool
	warnings          []string
}

func (j *job) warn(format string, args ...any) {
	j.warnings = append(j.warnings, fmt.Sprintf(format, args...))
}

func compile(s spec, set settings.Settings) (j *job, err error) {
	j = &job{spec: s, settings: set, mapOnly: settings.Reduces.Or(set, 1) == 0}
	for _, step := range []func() error{j.compileInput, j.compileStages, j.compileTypes, j.compileOrder, j.compileOutput} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return j, nil
}

func (j *job) compileStages() (err error) {
	if j.mapper, err = j.stageFor(mapperRole, cmp.Or(j.Mapper, j.settings["mapred.mapper.class"])); err != nil {
		return err
	}
	if j.mapOnly {
		if j.Combiner != "" || j.Reducer != "" && j.Reducer != noReducer {
			j.warn("the job has no reducers, so -combiner and -reducer have no effect")
		}
		return nil
	}
	if j.reducer, err = j.stageFor(reducerRole, cmp.Or(j.Reducer, j.settings["mapred.reducer.class"])); err != nil {
		return err
	}
	if isAggregate(j.Reducer) {
		j.combiner = aggregating(true)
	} else if name := cmp.Or(j.Combiner, j.settings["mapred.combiner.class"]); name != "" {
		j.combiner, err = j.stageFor(combinerRole, name)
	}
	return err
}

func (j *job) commandFor(r role) *command {
	for _, c := range j.commands {
		if c.role == r {
			return c
		}
	}
	return nil
}

func (j *job) compileTypes() error {
	var err error
	typeOf := func(key, fallback settings.Key[string]) writable.Type {
		t, typeErr := writable.TypeOf(key.Or(j.settings, fallback.Get(j.settings)))
		if typeErr != nil {
			err = cmp.Or(err, fmt.Errorf("%s: %w", key.Name, typeErr))
		}
		return t
	}
	j.written = types{typeOf(settings.OutputKeyClass, settings.OutputKeyClass), typeOf(settings.OutputValueClass, settings.OutputValueClass)}
	j.shuffled = types{typeOf(settings.MapOutputKeyClass, settings.OutputKeyClass), typeOf(settings.MapOutputValueClass, settings.OutputValueClass)}
	if name, set := settings.ReduceOutputProtocol.Lookup(j.settings); set || j.commandFor(reducerRole) != nil {
		j.written = protocol(name).types()
		if _, set := settings.MapOutputKeyClass.Lookup(j.settings); !set {
			j.shuffled.key = j.written.key
		}
		if _, set := settings.MapOutputValueClass.Lookup(j.settings); !set {
			j.shuffled.value = j.written.value
		}
	}
	if name, set := settings.MapOutputProtocol.Lookup(j.settings); set || j.commandFor(mapperRole) != nil {
		if j.shuffled = protocol(name).types(); j.mapOnly {
			j.written = j.shuffled
		}
	}
	return err
}

// expect is the sink if the records have the types that were declared. Else the first one fails the job,
// as it would on Hadoop.
func expect(declared, actual types, where string, keys, values settings.Key[string], then sink) sink {
	if declared == actual {
		return then
	}
	return func(_, _ []byte) error {
		return task.FatalError{Err: fmt.Errorf("%s takes %s keys and %s values, but is given %s and %s; use a command such as cat for the step before it, "+
			"or add -D %s=%s -D %s=%s", where, declared.key, declared.value, actual.key, actual.value, keys.Name, actual.key.Class(), values.Name, actual.value.Class())}
	}
}

func (j *job) body() task.Body {
	body := task.Body{
		Sources:   []task.Source{{Layout: j.input.layout, Map: j.asBody((*attempt).runMap)}},
		Preflight: j.preflight, OwnParts: true, PlainPartNames: true, SideFiles: true,
	}
	if !j.mapOnly {
		body.Reduce, body.TotalOrder, body.Presorts = j.asBody((*attempt).runReduce), j.TotalOrder, j.combiner != nil
	}
	return body
}
