package rackfold_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
)

func jobNames(result rackfold.Result) (names []string) {
	for _, job := range result.Jobs {
		names = append(names, job.Name)
	}
	return names
}

func TestEachStepOfADiamondRunsOnce(t *testing.T) {
	b := newBox(t, "in", "a 1\nb 2\na 3\n")
	result := b.vary(func(p *rackfold.Plan) {
		log := rackfold.NamedOutput[string, string](p, "log")
		joined := rackfold.Reduce("top", pairs(p, b.in), func(key string, vals *rackfold.Values[string], out *rackfold.Emitter[string, []string]) error {
			out.Counter("test", "reduced").Add(1)
			return list(key, vals, out)
		})
		shared := rackfold.Map(joined, func(key string, vals []string, out *textPairs) error {
			out.Counter("test", "shared").Add(1)
			log.Emit(out, key, "seen")
			out.Emit(key, strings.Join(vals, "+"))
			return nil
		})
		rackfold.Join("bottom", shared.Fold("left", concat), shared.Sort("right")).WriteText(b.out)
		shared.WriteText(b.Path("shared"))
		log.WriteText(b.Path("log"))
	})
	b.want("jobs", jobNames(result), "[top right left bottom log]")
	b.want("counts", []int64{result.Counter("test", "pairs"), result.Counter("test", "reduced"), result.Counter("test", "shared")}, "[3 2 2]")
	b.WantOutput("out", "a\t1+3\t1+3\nb\t2\t2\n")
	b.WantOutput("shared", "a\t1+3\nb\t2\n")
	b.WantOutput("log", "a\tseen\nb\tseen\n")
}

func TestASecondWriteKeepsTheParts(t *testing.T) {
	b := newBox(t)
	b.run(func(p *rackfold.Plan) {
		// Parts of unlike sizes, some empty, which would tempt a plan to reorder or pack them.
		sorted := rows(p, 1000, func(i int) (int, int) { return i * i / 100_000, i }).Sort("sort", rackfold.Reducers(12))
		sorted.WriteText(b.out)
		sorted.WriteText(b.Path("again"))
	})
	b.want("parts", b.Read("again/part-*"), b.Read("out/part-*"))
	b.WantOutput("again", lines(1000, func(i int) string { return fmt.Sprintf("%d\t%d", i*i/100_000, i) }))
}

func TestRecordsThatNobodyAsksForAreStillMade(t *testing.T) {
	for name, ignore := range map[string]func(in rackfold.Data[string, string], out string){
		"MapTask": func(in rackfold.Data[string, string], out string) {
			rackfold.MapTask(in, func(iter.Seq2[string, string], *textPairs) error { return nil }).WriteText(out)
		},
		"WriteFiles": func(in rackfold.Data[string, string], out string) {
			in.WriteFiles(out, func(io.Writer, iter.Seq2[string, string]) error { return nil })
		},
		"leaving early": func(in rackfold.Data[string, string], out string) {
			in.WriteFiles(out, func(_ io.Writer, records iter.Seq2[string, string]) error {
				records(func(string, string) bool { return false })
				return nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, "in", "a 1\nb 2\n")
			result := b.run(func(p *rackfold.Plan) {
				in := pairs(p, b.in)
				ignore(in, b.Path("mapped"))
				sorted := in.Sort("sort")
				ignore(sorted, b.Path("reduced"))
				sorted.WriteText(b.out)
			})
			b.want("count", result.Counter("test", "pairs"), 2)
			b.WantOutput("out", "a\t1\nb\t2\n")
		})
	}
}

func TestAFailedStepSkipsOnlyWhatNeedsIt(t *testing.T) {
	b := newBox(t, "in", "a 1\n")
	result, message := b.fails(`\("second"\) failed: key "a": no good`, func(p *rackfold.Plan) {
		first := pairs(p, b.in).Fold("first", concat)
		second := rackfold.Reduce("second", first, func(string, *rackfold.Values[string], *textPairs) error { return errors.New("no good") })
		second.WriteText(b.Path("second"))
		second.Sort("third").WriteText(b.Path("third"))
		second.Keep("kept")
		first.Sort("aside").WriteText(b.out)
	})
	b.want("times told", strings.Count(message, "job_"), 1)
	b.want("jobs", jobNames(result), "[first second third second aside]")
	b.wantError(result.Jobs[2].Err, `did not run, since it needs \S+ \("second"\)`)
	b.wantError(rackfold.Each(result, "kept", func(string, string) error { return nil }), "did not succeed")
	b.WantNone("second", "third")
	b.WantOutput("out", "a\t1\n")
}

func TestCancellingStopsEveryStep(t *testing.T) {
	b := newBox(t, "in", "a 1\n")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := b.try(ctx, func(p *rackfold.Plan) {
		rackfold.Map(pairs(p, b.in).Fold("first", concat), func(_, _ string, out *textPairs) error {
			cancel()
			<-out.Context().Done()
			return nil
		}).Sort("second").Sort("third").WriteText(b.out)
	})
	b.want("cancelled", errors.Is(err, context.Canceled), true)
	b.WantNone("out")
}

func TestKeepAndEach(t *testing.T) {
	b := newBox(t)
	const n = 20_000
	result := b.run(func(p *rackfold.Plan) {
		in := rows(p, n, func(i int) (int, []string) { return n - 1 - i, []string{fmt.Sprint(i)} })
		in.Sort("sort", rackfold.Reducers(3)).Keep("sorted")
		in.Filter(func(int, []string) bool { return false }).Keep("empty")
	})
	for range 2 {
		next := 0
		b.Must(rackfold.Each(result, "sorted", func(key int, val []string) error {
			if next++; key != next-1 || val[0] != fmt.Sprint(n-next) {
				return fmt.Errorf("record %d is %d %v", next, key, val)
			}
			return nil
		}))
		b.want("records", next, n)
	}
	stop := func(int, []string) error { return errors.New("stop") }
	b.Must(rackfold.Each(result, "empty", stop))
	b.wantError(rackfold.Each(result, "sorted", stop), "^stop$")
	b.wantError(rackfold.Each(result, "sortd", stop), `only \["empty" "sorted"\]`)
	b.wantError(rackfold.Each(result, "sorted", func(int, string) error { return nil }), `need a func\(int, \[\]string\) error`)
}
