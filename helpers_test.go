package rackfold_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/internal/harness"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
	"github.com/rackfold/rackfold/rackfoldtest"
)

func TestMain(m *testing.M) {
	rackfold.Init(wordCount, longWords) // the examples that start worker processes
	dir, err := os.MkdirTemp("", "rackfold-test-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	_ = os.Unsetenv("HADOOP_CONF_DIR") // so that no test reaches its author's cluster
	for _, variable := range []string{"TMPDIR", "XDG_STATE_HOME"} {
		if err := os.Setenv(variable, dir); err != nil {
			panic(err)
		}
	}
	m.Run()
}

type (
	none      = struct{}
	plan      = func(*rackfold.Plan)
	textPairs = rackfold.Emitter[string, string]
)

var (
	once        = rackfold.Set("mapreduce.map.maxattempts", "1")
	leastMemory = []rackfold.RunOption{rackfold.Set("mapreduce.map.memory.mb", "64"), rackfold.Set("mapreduce.reduce.memory.mb", "64")}
)

func blockSize(n int) rackfold.Setting { return rackfold.Set("fs.local.block.size", fmt.Sprint(n)) }
func allowBad(n int) rackfold.Setting  { return rackfold.Set("rackfold.bad.records.max", fmt.Sprint(n)) }

// runHere runs a plan once, with the workers in this process and each View spoiled as its loan ends.
func runHere(ctx context.Context, build plan, options ...rackfold.RunOption) (rackfold.Result, error) {
	return rackfold.Run(harness.With(ctx, &harness.Harness{Spoil: true}), func(p *rackfold.Plan, _ none) { build(p) }, none{}, options...)
}

// box is a sandbox for a test that runs beside the others.
type box struct {
	*sandbox.Box
	t       *testing.T
	in, out string
}

func newBox(t *testing.T, files ...string) box {
	t.Parallel()
	b := sandbox.New(t, files...)
	return box{b, t, b.Path("in"), b.Path("out")}
}

func (b box) try(ctx context.Context, build plan, options ...rackfold.RunOption) (rackfold.Result, error) {
	b.t.Helper()
	defer b.WantNone("scratch/rackfold-scratch-*", ".rackfold-*")
	return runHere(ctx, build, append(slices.Clip(options), rackfold.Overwrite(),
		rackfold.Set("rackfold.history.dir", b.Path("state")), rackfold.Set("mapreduce.cluster.local.dir", b.Path("scratch")))...)
}

func (b box) run(build plan, options ...rackfold.RunOption) rackfold.Result {
	b.t.Helper()
	result, err := b.try(b.t.Context(), build, options...)
	b.Must(err)
	return result
}

// vary also runs the plan with other splits, reducers and buffers, and wants the same records.
func (b box) vary(build plan, options ...rackfold.RunOption) rackfold.Result {
	b.t.Helper()
	return rackfoldtest.Run(b.t, func(p *rackfold.Plan, _ none) { build(p) }, none{}, options...)
}

// fails wants an error that matches pattern, in which . also matches a line's end.
func (b box) fails(pattern string, build plan, options ...rackfold.RunOption) (rackfold.Result, string) {
	b.t.Helper()
	result, err := b.try(b.t.Context(), build, options...)
	b.wantError(err, pattern)
	return result, err.Error()
}

func (b box) wantError(err error, pattern string) {
	b.t.Helper()
	if err == nil || !regexp.MustCompile("(?s)"+pattern).MatchString(err.Error()) {
		b.t.Fatalf("want an error that matches %#q, got %v", pattern, err)
	}
}

// want compares values by how they print.
func (b box) want(what string, got, want any) {
	b.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		b.t.Errorf("%s: got %.500s, want %.500s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// lines joins n lines.
func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

// pairs reads lines of a key, a blank and a value.
func pairs(p *rackfold.Plan, path string) rackfold.Data[string, string] {
	return rackfold.Map(p.Lines(path), func(_ int64, line string, out *textPairs) error {
		key, val, _ := strings.Cut(line, " ")
		out.Counter("test", "pairs").Add(1)
		out.Emit(key, val)
		return nil
	})
}

// rows makes a record of each number below n.
func rows[K, V any](p *rackfold.Plan, n int, row func(i int) (K, V)) rackfold.Data[K, V] {
	return rackfold.Map(p.Range(int64(n)), func(i int64, _ none, out *rackfold.Emitter[K, V]) error {
		out.Emit(row(int(i)))
		return nil
	})
}

func list[K, V any](key K, vals *rackfold.Values[V], out *rackfold.Emitter[K, []V]) error {
	out.Emit(key, slices.Collect(vals.All()))
	return nil
}

func concat(a, b string) string { return a + b }

func mapInput(r rackfold.Result) int64 { return r.Counter("Map-Reduce Framework", "Map input records") }
func maps(r rackfold.Result) int64     { return r.Counter("Job Counters", "Launched map tasks") }
