package rackfoldtest_test

import (
	"fmt"
	"iter"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/rackfoldtest"
)

// witness keeps the failure that would end a test.
type witness struct {
	testing.TB
	failure string
}

func (w *witness) Fatal(args ...any)                 { w.failure = fmt.Sprint(args...); runtime.Goexit() }
func (w *witness) Fatalf(format string, args ...any) { w.Fatal(fmt.Sprintf(format, args...)) }

type (
	paths   struct{ In, Out string }
	view    = rackfold.View
	numbers = rackfold.Emitter[string, float64]
)

const input = "a 0.1\nb 2\na 0.7\na 30.3\nc 5\nb 0.6\na 7\nb 1e-3\n"

func parse(p *rackfold.Plan, a paths) rackfold.Data[string, float64] {
	return rackfold.Map(p.Lines(a.In), func(_ int64, line string, out *numbers) error {
		n, err := strconv.ParseFloat(line[2:], 64)
		out.Emit(line[:1], n)
		return err
	})
}

func cut(p *rackfold.Plan, a paths) rackfold.Data[view, view] {
	return rackfold.Map(p.LineViews(a.In), func(_ int64, line view, out *rackfold.Emitter[view, view]) error {
		out.Emit(line[:1], line[2:])
		return nil
	})
}

func TestMistakesAreCaughtWithTheirCause(t *testing.T) {
	const combiner, kept = "^with combining.*must be associative", "^with each View spoiled.*keeps a View"
	for name, c := range map[string]struct {
		want string
		plan func(*rackfold.Plan, paths)
	}{
		"a mean of means": {combiner, func(p *rackfold.Plan, a paths) {
			parse(p, a).Fold("mean", func(x, y float64) float64 { return (x + y) / 2 }).WriteText(a.Out)
		}},
		"a count that adds one": {combiner, func(p *rackfold.Plan, a paths) {
			rackfold.Map(parse(p, a), func(key string, _ float64, out *numbers) error { out.Emit(key, 1); return nil }).
				Fold("count", func(x, _ float64) float64 { return x + 1 }).Keep("counts")
		}},
		"a merge that drops": {combiner, func(p *rackfold.Plan, a paths) {
			rackfold.Aggregate("all", parse(p, a), func(all []float64, n float64) []float64 { return append(all, n) },
				func(x, _ []float64) []float64 { return x }).WriteText(a.Out)
		}},
		"a mapper's View": {kept, func(p *rackfold.Plan, a paths) {
			rackfold.MapTask(p.LineViews(a.In), func(lines iter.Seq2[int64, view], out *rackfold.Emitter[view, int]) error {
				var all []view
				for _, line := range lines {
					all = append(all, line)
				}
				for _, line := range all {
					out.Emit(line, 1)
				}
				return nil
			}).WriteText(a.Out)
		}},
		"a reducer's values": {kept, func(p *rackfold.Plan, a paths) {
			rackfold.Reduce("list", cut(p, a), func(key view, vals *rackfold.Values[view], out *rackfold.Emitter[view, []view]) error {
				out.Emit(key, slices.Collect(vals.All()))
				return nil
			}).WriteText(a.Out)
		}},
		"a reducer's last key": {kept, func(p *rackfold.Plan, a paths) {
			rackfold.ReduceTask("last", cut(p, a), func(groups iter.Seq2[view, *rackfold.Values[view]], out *rackfold.Emitter[view, int]) error {
				var last view
				for key := range groups {
					last = key
				}
				out.Emit(last, 1)
				return nil
			}, rackfold.Reducers(1)).WriteText(a.Out)
		}},
		"a skipped header": {"^with small splits.*depends on where the splits fall", func(p *rackfold.Plan, a paths) {
			seen := 0
			p.Lines(a.In).Filter(func(int64, string) bool { seen++; return seen > 1 }).WriteText(a.Out)
		}},
		"a rank across keys": {"^with several reducers.*which keys share its task", func(p *rackfold.Plan, a paths) {
			rank := 0.0
			rackfold.ReduceTask("rank", parse(p, a), func(groups iter.Seq2[string, *rackfold.Values[float64]], out *numbers) error {
				rank = 0
				for key := range groups {
					rank++
					out.Emit(key, rank)
				}
				return nil
			}).WriteText(a.Out)
		}},
		"a plain failure": {"offset 0: bad record", func(p *rackfold.Plan, a paths) { rackfold.JSONLines[int](p, a.In).WriteText(a.Out) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, a := &witness{TB: t}, paths{rackfoldtest.Input(t, input), rackfoldtest.Output(t)}
			var wg sync.WaitGroup
			wg.Go(func() { rackfoldtest.Run(w, c.plan, a) })
			if wg.Wait(); !regexp.MustCompile("(?s)" + c.want).MatchString(w.failure) {
				t.Errorf("want %#q, got %q", c.want, w.failure)
			}
		})
	}
}

func TestRightPlansPass(t *testing.T) {
	for want, plan := range map[string]func(*rackfold.Plan, paths){
		"a 38.1,b 2.601,c 5": func(p *rackfold.Plan, a paths) {
			parse(p, a).Fold("sum", rackfold.Sum).Write(a.Out, func(dst []byte, key string, sum float64) []byte { return fmt.Appendf(dst, "%s %.6g\n", key, sum) })
		},
		"a\t0.1,a\t0.7,a\t30.3,a\t7,b\t2,b\t0.6,b\t1e-3,c\t5": func(p *rackfold.Plan, a paths) { cut(p, a).Sort("views").Sort("again").WriteText(a.Out) },
	} {
		a := paths{rackfoldtest.Input(t, input), rackfoldtest.Output(t)}
		rackfoldtest.Run(t, plan, a)
		if got := strings.Join(rackfoldtest.Lines(t, a.Out), ","); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
