package rackfold

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/rackfold/rackfold/internal/settings"
)

// Plan collects the steps of a program. A mistake in one is reported with its line, before anything runs.
type Plan struct {
	settings  settings.Settings
	sinks     []*sink
	named     []*origin
	emitters  []emitting
	channels  int
	sideFiles []string
	// stagedFiles has, on a cluster, the copies of those that are on the client.
	stagedFiles map[string]string
	checks      []func(Result) error
	mistakes    []error
	observe     func(output string, key, value any) // nil except under rackfoldtest
}

// Data is a collection of keys and values that a plan will compute. Nothing runs for it unless it, or
// something made from it, is written or kept. It may be used any number of times.
type Data[K, V any] struct {
	plan *Plan
	route
	feed feed[K, V]
	// skipped is the step that reducers of 0 left out, whose name and settings a map-only job takes.
	skipped *step
}

// feed pushes one task's records to emit, and stops early once the task has failed.
type feed[K, V any] func(t *taskRun, emit func(K, V))

// Pair is two values side by side, as a join gives them.
type Pair[L, R any] struct {
	Left  L `json:"left"`
	Right R `json:"right"`
}

// record is a key and its value, where the two are stored or written as one.
type record[K, V any] struct {
	Key   K `csv:"key"`
	Value V `csv:"value"`
}

// Setting returns the value of a key from the command line or the options of [Run], or its default.
func (p *Plan) Setting(key string) string { return p.settings.Text(key) }

// Check adds a test of the result, such as of a counter, or a use of it, such as [Each]. It runs in
// the program's own process after every job has committed its output, and its error becomes the program's.
func (p *Plan) Check(check func(Result) error) { p.checks = append(p.checks, check) }

// Refuse stops the plan before anything runs, with err as the program's error, as for an unfit argument.
// To [Command] it is a wrong command line.
func (p *Plan) Refuse(err error) { p.mistakes = append(p.mistakes, refusal{err}) }

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// refuse records a mistake at the user's line, if err is not nil.
func (p *Plan) refuse(err error) {
	if err != nil {
		p.mistakes = append(p.mistakes, atUsersLine(err))
	}
}

func atUsersLine(err error) error {
	for frame := range callers() {
		if isUsers(frame) {
			return fmt.Errorf("%s:%d: %w", frame.File, frame.Line, err)
		}
	}
	return err
}

func (p *Plan) newChannel() int {
	p.channels++
	return p.channels
}

const module = "github.com/rackfold/rackfold"

// isUsers is false for the frames of this library and of the runtime.
func isUsers(frame runtime.Frame) bool {
	// A closure of ours that was inlined is named after the user's function, but its file tells.
	if _, here, _, _ := runtime.Caller(0); path.Dir(frame.File) == path.Dir(here) && !strings.HasSuffix(frame.File, "_test.go") {
		return false
	}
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
