package rackfold

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/settings"
)

// Plan collects the steps of a program. A mistake in one is reported with its line, before anything runs.
type Plan struct {
	settings settings.Settings
	jobs     []plan.Job
	checks   []func(Result) error
	mistakes []error
}

// Data is a collection of keys and values that a plan will compute. Nothing runs for it unless it, or
// something made from it, is written.
type Data[K, V any] struct {
	plan *Plan
	// job is what must run to get the records, with all but its last step filled in.
	job plan.Job
	// shuffled is set if feed runs in that job's reducers, and not in its maps.
	shuffled bool
	feed     feed[K, V]
}

// feed pushes one task's records to emit, and stops early once the task has failed.
type feed[K, V any] func(t *taskRun, emit func(K, V))

// Setting returns the value of a key from the command line or the options of [Run], or its default.
func (p *Plan) Setting(key string) string { return p.settings.Text(key) }

// Check adds a test of the result, such as of a counter. It runs after every job has committed its
// output, and its error becomes the program's.
func (p *Plan) Check(check func(Result) error) { p.checks = append(p.checks, check) }

// refuse records a mistake at the user's line, if err is not nil, and reports whether it did.
func (p *Plan) refuse(err error) bool {
	if err == nil {
		return false
	}
	for frame := range callers() {
		if isUsers(frame) {
			err = fmt.Errorf("%s:%d: %w", frame.File, frame.Line, err)
			break
		}
	}
	p.mistakes = append(p.mistakes, err)
	return true
}

func buildPlan(s settings.Settings, build func(*Plan)) (*Plan, error) {
	p := &Plan{settings: s}
	build(p)
	if len(p.mistakes) == 0 && len(p.jobs) == 0 {
		return nil, errors.New("the plan writes nothing: end it with a call such as WriteText")
	}
	return p, errors.Join(p.mistakes...)
}

const module = "github.com/rackfold/rackfold"

// isUsers is false for the frames of this library and of the runtime.
func isUsers(frame runtime.Frame) bool {
	for _, prefix := range []string{module + ".", module + "/internal/", "runtime.", "reflect.", "golang.org/x/sync/"} {
		if strings.HasPrefix(frame.Function, prefix) {
			return false
		}
	}
	return true
}

// callers yields the calling goroutine's frames, innermost first.
func callers() func(yield func(runtime.Frame) bool) {
	counters := make([]uintptr, 64)
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters)])
	return func(yield func(runtime.Frame) bool) {
		for more := true; more; {
			var frame runtime.Frame
			if frame, more = frames.Next(); !yield(frame) {
				return
			}
		}
	}
}
