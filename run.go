package rackfold

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"sync"

	"github.com/rackfold/rackfold/internal/client"
	"github.com/rackfold/rackfold/internal/harness"
	"github.com/rackfold/rackfold/internal/launch/inprocess"
	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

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
	client.WorkIfWorker(rebuildNamed)
}

func planName(function any) string {
	return fmt.Sprintf("%s(%s)", runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name(), reflect.TypeOf(function).In(1))
}

// Run runs a plan that was given to [Init], and waits for it. Cancelling ctx stops it, and leaves no output.
// A plan of several jobs skips those that an earlier run has left up to date; see docs/pipelines.md.
// args is sent to the workers, so it may hold what a record's value may.
func Run[A any](ctx context.Context, planFunction func(*Plan, A), args A, options ...RunOption) (Result, error) {
	run := runOptions{settings: settings.Settings{}, console: io.Discard}
	for _, option := range options {
		if err := option.applyToRun(&run); err != nil {
			return Result{}, err
		}
	}
	test := harness.From(ctx)
	var warnings []string
	var err error
	if test == nil { // a unit test must not reach its author's cluster
		if run.settings, warnings, err = run.settings.OnSite(); err != nil {
			return Result{}, err
		}
	}
	request := client.Request{Program: wire.Program{Plan: planName(planFunction), Settings: run.settings}, Overwrite: run.overwrite, Console: run.console, Quiet: run.quiet}
	if _, named := planFunctions.Load(request.Program.Plan); !named && test == nil {
		return Result{}, fmt.Errorf("workers cannot find the plan %s: pass it to rackfold.Init, first thing in main or TestMain", request.Program.Plan)
	}
	if request.Program.Args, err = encodeArgs(args); err != nil {
		return Result{}, err
	}
	p := &Plan{}
	if request.Plan, err = p.build(planFunction, request.Program); err != nil {
		return Result{}, err
	}
	request.Warnings = append(request.Warnings, warnings...)
	request.Program.Fingerprint, request.Program.Flags = request.Fingerprint(), map[string]string{}
	flag.Visit(func(f *flag.Flag) { request.Program.Flags[f.Name] = f.Value.String() })
	if err := allowResume(&request); err != nil {
		return Result{}, err
	}
	if request.Resume.Rerun = run.rerun; run.watch != nil {
		request.Listen = watcher(run.watch)
	}
	if test != nil {
		underTest(&request, test, planFunction)
	}
	outcomes, err := client.Run(ctx, request)
	result := p.result(request.Jobs, outcomes)
	for _, check := range p.checks {
		if err == nil && (test == nil || test.Redirect == nil) {
			err = check(result)
		}
	}
	return result, err
}

func underTest(request *client.Request, test *harness.Harness, planFunction any) {
	request.Resume.All = true
	request.Launcher = inprocess.Launcher{Host: task.Host{Mount: func(s settings.Settings) storage.Store { return &mount.Table{Settings: s} }, Spoil: test.Spoil, Rebuild: func(program wire.Program) ([]task.Body, error) {
		return (&Plan{observe: test.Observe}).rebuild(planFunction, program)
	}}}
	for i, job := range request.Jobs {
		if job.Output != "" && test.Redirect != nil {
			request.Jobs[i].Output = test.Redirect(job.Output)
		}
	}
}

func encodeArgs(args any) ([]byte, error) {
	t := reflect.TypeOf(args)
	if t == nil || t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a plan's arguments must be a struct, not %T", args)
	}
	encoded, err := codec.Marshal(args)
	if err != nil {
		return nil, fmt.Errorf("the plan's arguments cannot be sent to the workers: %w", err)
	}
	return encoded, nil
}

// build serves the client too, so that it and the workers build from the very same arguments.
func (p *Plan) build(planFunction any, program wire.Program) (_ plan.Plan, err error) {
	function := reflect.ValueOf(planFunction)
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("build the plan: %w", panicError(value))
		}
	}()
	args, err := codec.Unmarshal(program.Args, function.Type().In(1))
	if err != nil {
		return plan.Plan{}, fmt.Errorf("read the plan's arguments: %w", err)
	}
	p.settings, p.stagedFiles = program.Settings, program.SideFiles
	function.Call([]reflect.Value{reflect.ValueOf(p), args})
	return p.lower()
}

func rebuildNamed(program wire.Program) ([]task.Body, error) {
	function, named := planFunctions.Load(program.Plan)
	if !named {
		return nil, fmt.Errorf("the worker's call to rackfold.Init lacks the plan %s; name every plan in one call", program.Plan)
	}
	// A worker never gets to main's flag.Parse, and its tasks would silently see the defaults.
	for name, value := range program.Flags {
		if f := flag.Lookup(name); f != nil && f.Value.String() != value {
			if err := f.Value.Set(value); err != nil || f.Value.String() != value {
				return nil, fmt.Errorf("the flag -%s=%s cannot be set in a worker; call flag.Parse before rackfold.Init", name, value)
			}
		}
	}
	return new(Plan).rebuild(function, program)
}

func (p *Plan) rebuild(planFunction any, program wire.Program) (bodies []task.Body, err error) {
	lowered, err := p.build(planFunction, program)
	if err != nil {
		return nil, err
	}
	if lowered.Fingerprint() != program.Fingerprint {
		return nil, errors.New("a worker built another plan than the client did: the plan function must depend on its arguments alone, " +
			"and not on the time, on chance, or on what main does after Init")
	}
	for _, job := range lowered.Jobs {
		bodies = append(bodies, job.Body)
	}
	return bodies, nil
}
