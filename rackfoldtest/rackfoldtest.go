// Package rackfoldtest runs a plan inside a unit test, and finds the mistakes that small inputs hide.
//
//	func TestWordCount(t *testing.T) {
//		out := rackfoldtest.Output(t)
//		rackfoldtest.Run(t, wordCount, args{In: rackfoldtest.Input(t, "a b\nb\n"), Out: out})
//		if got := rackfoldtest.Lines(t, out); !slices.Equal(got, []string{"a\t1", "b\t2"}) {
//			t.Errorf("got %q", got)
//		}
//	}
//
// The workers are goroutines of the test, so it needs no TestMain and no call to [rackfold.Init], and
// debuggers, coverage and prints all work.
package rackfoldtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/internal/harness"
	"github.com/rackfold/rackfold/internal/settings"
)

// Run runs a plan as [rackfold.Run] does, and ends the test if that fails.
//
// First it runs the plan several more times, into temporary folders: with each View spoiled as its loan
// ends, with small splits, with more reducers, and with combining and tiny buffers. Each must write the same
// records as a plain run, in any order, and floats may differ by rounding. If one does not, the test
// ends with the likely cause. So give it an input of several lines, in which some keys repeat.
func Run[A any](t testing.TB, plan func(*rackfold.Plan, A), args A, options ...rackfold.RunOption) rackfold.Result {
	t.Helper()
	scratch, err := os.MkdirTemp("", "rackfoldtest-") // t.TempDir keeps the commas of a test's name, and this setting is a list
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	r := runner[A]{t, plan, args, slices.Concat([]rackfold.RunOption{
		rackfold.Set(settings.HistoryDir.Name, t.TempDir()), rackfold.Set(settings.LocalDirs.Name, scratch),
		// One task at a time, so that the user's test can look at what its mappers did.
		rackfold.Set(settings.NodeVcores.Name, "1"),
		rackfold.Set(settings.MapMaxAttempts.Name, "1"), rackfold.Set(settings.ReduceMaxAttempts.Name, "1"),
	}, options)}
	want, result, err := r.try(plainly, true)
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range variations(result) {
		got, _, err := r.try(v, true)
		if err == nil {
			err = got.differsFrom(want)
		}
		if err != nil {
			t.Fatalf("%s: %v\n%s\nsettings: %s", v.name, err, v.cause, v)
		}
	}
	got, result, err := r.try(variation{}, false)
	if err == nil {
		err = got.differsFrom(want)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

type runner[A any] struct {
	t       testing.TB
	plan    func(*rackfold.Plan, A)
	args    A
	options []rackfold.RunOption
}

func (r runner[A]) try(v variation, elsewhere bool) (outputs, rackfold.Result, error) {
	var mu sync.Mutex
	seen := outputs{}
	h := &harness.Harness{Spoil: v.spoil, Observe: func(output string, key, value any) {
		mu.Lock()
		defer mu.Unlock()
		seen[output] = append(seen[output], render(key, value))
	}}
	if elsewhere {
		dir, folders := r.t.TempDir(), 0
		h.Redirect = func(string) string {
			folders++
			return filepath.Join(dir, fmt.Sprint(folders))
		}
	}
	// The user's own settings come last, since the plan may need them as they are.
	result, err := rackfold.Run(harness.With(r.t.Context(), h), r.plan, r.args, append(v.options(), r.options...)...)
	mu.Lock()
	defer mu.Unlock()
	return seen, result, err
}
