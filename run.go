package rackfold

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"sync"

	"github.com/rackfold/rackfold/internal/client"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// Result is what a plan's jobs did.
type Result struct{ Jobs []JobResult }

// JobResult is what one job did.
type JobResult struct {
	ID, Name string
	Err      error // nil if it succeeded
	counters counters.Set
}

// Counter returns a count of the job, or 0. A built-in counter goes by its printed names, such as
// "Map-Reduce Framework" and "Map input records", or by Hadoop's ids.
func (j JobResult) Counter(group, name string) int64 { return j.counters.Find(group, name) }

// Counter returns the sum of [JobResult.Counter] over the jobs.
func (r Result) Counter(group, name string) (sum int64) {
	for _, job := range r.Jobs {
		sum += job.Counter(group, name)
	}
	return sum
}

// planFunctions holds what Init was given, by name.
var planFunctions sync.Map

// Init names the plan functions of a program that calls [Run] or [Command]. Each is a func(*Plan, A),
// where A is a struct. Call it once, first thing in main or TestMain: in a worker it runs tasks, and
// does not return.
func Init(plans ...any) {
	for _, function := range plans {
		t := reflect.TypeOf(function)
		if t == nil || t.Kind() != reflect.Func || t.NumIn() != 2 || t.NumOut() != 0 || t.In(0) != reflect.TypeFor[*Plan]() {
			panic(fmt.Sprintf("rackfold.Init: %T is not a plan function, func(*rackfold.Plan, Args)", function))
		}
		if _, taken := planFunctions.Swap(planName(function), function); taken {
			panic(fmt.Sprintf("rackfold.Init: two plan functions are called %s, and a worker could not tell them apart", planName(function)))
		}
	}
	client.WorkIfWorker(rebuild)
}

func planName(function any) string {
	return fmt.Sprintf("%s(%s)", runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name(), reflect.TypeOf(function).In(1))
}

// Run runs a plan that was given to [Init], and waits for it. Cancelling ctx stops it, and leaves no output.
// args reaches the workers through [encoding/gob], so only exported fields are allowed.
func Run[A any](ctx context.Context, planFunction func(*Plan, A), args A, options ...RunOption) (Result, error) {
	run := runOptions{settings: settings.Settings{}, console: io.Discard}
	for _, option := range options {
		if err := option.applyToRun(&run); err != nil {
			return Result{}, err
		}
	}
	program := wire.Program{Plan: planName(planFunction), Settings: run.settings}
	if _, named := planFunctions.Load(program.Plan); !named {
		return Result{}, fmt.Errorf("workers cannot find the plan %s: pass it to rackfold.Init, first thing in main or TestMain", program.Plan)
	}
	var err error
	if program.Args, err = encodeArgs(args); err != nil {
		return Result{}, err
	}
	p, err := buildProgram(program)
	if err != nil {
		return Result{}, err
	}
	program.Fingerprint = plan.Fingerprint(p.jobs)
	outcomes, err := client.Run(ctx, client.Request{Jobs: p.jobs, Program: program, Overwrite: run.overwrite, Console: run.console})
	var result Result
	for _, outcome := range outcomes {
		result.Jobs = append(result.Jobs, JobResult{outcome.ID.String(), outcome.Name, outcome.Err, outcome.Counters})
	}
	for _, check := range p.checks {
		if err == nil {
			err = check(result)
		}
	}
	return result, err
}

func encodeArgs(args any) ([]byte, error) {
	t := reflect.TypeOf(args)
	if t == nil || t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a plan's arguments must be a struct, not %T", args)
	}
	for field := range t.Fields() {
		if kind := field.Type.Kind(); !field.IsExported() || kind == reflect.Func || kind == reflect.Chan {
			return nil, fmt.Errorf("field %s of %s cannot be sent to the workers: it must be exported, and hold data", field.Name, t)
		}
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(args); err != nil {
		return nil, fmt.Errorf("the plan's arguments cannot be sent to the workers: %w", err)
	}
	return encoded.Bytes(), nil
}

// buildProgram serves the client too, so that it and the workers build from the very same arguments.
func buildProgram(program wire.Program) (*Plan, error) {
	found, named := planFunctions.Load(program.Plan)
	if !named {
		return nil, fmt.Errorf("the worker's call to rackfold.Init lacks the plan %s; name every plan in one call", program.Plan)
	}
	function := reflect.ValueOf(found)
	args := reflect.New(function.Type().In(1))
	if err := gob.NewDecoder(bytes.NewReader(program.Args)).DecodeValue(args); err != nil {
		return nil, fmt.Errorf("read the plan's arguments: %w", err)
	}
	return buildPlan(program.Settings, func(p *Plan) { function.Call([]reflect.Value{reflect.ValueOf(p), args.Elem()}) })
}

func rebuild(program wire.Program) ([]task.Body, error) {
	p, err := buildProgram(program)
	if err != nil {
		return nil, err
	}
	if plan.Fingerprint(p.jobs) != program.Fingerprint {
		return nil, errors.New("a worker built another plan than the client did: the plan function must depend on its arguments alone, " +
			"and not on the time, on chance, or on what main does after Init")
	}
	bodies := make([]task.Body, len(p.jobs))
	for i, job := range p.jobs {
		bodies[i] = job.Body
	}
	return bodies, nil
}
