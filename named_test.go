package rackfold_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rackfold/rackfold"
)

func TestANamedOutputHasOnlyTheAttemptsThatSucceed(t *testing.T) {
	b := newBox(t, "in", "a 1\nb 2\nc 3\n")
	var mapFailed, reduceFailed atomic.Bool
	b.run(func(p *rackfold.Plan) {
		seen := rackfold.NamedOutput[string, string](p, "seen")
		note := func(key, where string, out *textPairs, failed *atomic.Bool) error {
			seen.Emit(out, key, where)
			if out.Emit(key, ""); key == "b" && !failed.Swap(true) {
				return errors.New("once")
			}
			return nil
		}
		mapped := rackfold.Map(pairs(p, b.in), func(key, _ string, out *textPairs) error { return note(key, "m", out, &mapFailed) })
		rackfold.Reduce("r", mapped, func(key string, _ *rackfold.Values[string], out *textPairs) error {
			return note(key, "r", out, &reduceFailed)
		}).Keep("rest")
		seen.Fold("seen", concat).WriteText(b.out)
	})
	b.want("both failed", mapFailed.Load() && reduceFailed.Load(), true)
	b.WantOutput("out", "a\tmr\nb\tmr\nc\tmr\n")
}

func TestNamedOutputsInAChain(t *testing.T) {
	b := newBox(t, "in", "b 1\na 2\n")
	b.vary(func(p *rackfold.Plan) {
		first, second, idle := rackfold.NamedOutput[string, string](p, "first"), rackfold.NamedOutput[string, string](p, "second"), rackfold.NamedOutput[int, int](p, "idle")
		second.Sort("sort").WriteText(b.out)
		idle.WriteText(b.Path("idle"))
		copyTo(second, first.Data).Keep("rest of first")
		copyTo(first, pairs(p, b.in)).Sort("sampled").Keep("rest of the input")
	})
	b.WantOutput("out", "a\t2\nb\t1\n")
	b.WantOutput("idle", "")
}

func copyTo(named *rackfold.Named[string, string], in rackfold.Data[string, string]) rackfold.Data[string, string] {
	return rackfold.Map(in, func(key, val string, out *textPairs) error {
		named.Emit(out, key, val)
		out.Emit(key, val)
		return nil
	})
}

func TestMisusedNamedOutputs(t *testing.T) {
	b := newBox(t, "in", "a 1\n")
	type data = rackfold.Data[string, string]
	for want, build := range map[string]func(named *rackfold.Named[string, string], fed data){
		`named_test.go:\d+: named output "n" is never written`: func(_ *rackfold.Named[string, string], fed data) { fed.WriteText(b.out) },
		`named_test.go:\d+: named output "n" would stay empty`: func(n *rackfold.Named[string, string], _ data) { n.WriteText(b.out) },
		`too late to emit to "n"`: func(n *rackfold.Named[string, string], fed data) {
			fed.Keep("rest")
			copyTo(n, n.Data).WriteText(b.out)
		},
	} {
		b.fails(want, func(p *rackfold.Plan) {
			named := rackfold.NamedOutput[string, string](p, "n")
			build(named, copyTo(named, pairs(p, b.in)))
		})
		b.WantNone("out")
	}
}

func TestSideFile(t *testing.T) {
	for name, content := range map[string]string{"plain": "b c", "marked": "\ufeffb c", "side.gz": compressed(t, "gzip", "\ufeffb c")} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, "in", "a\nb\nc\nd\n", name, content)
			var loads atomic.Int32
			b.run(func(p *rackfold.Plan) {
				stop := rackfold.SideFile(p, b.Path(name), func(file io.Reader) ([]string, error) {
					loads.Add(1)
					text, err := io.ReadAll(file)
					return strings.Fields(string(text)), err
				})
				p.Lines(b.in).Filter(func(_ int64, line string) bool { return !slices.Contains(stop(), line) }).Values().WriteText(b.out)
			})
			b.WantOutput("out", "a\nd\n")
			b.want("loads", loads.Load(), 1)
		})
	}
}

func TestASideFileThatFailsIsNotRetried(t *testing.T) {
	b := newBox(t, "in", "a\n")
	for path, want := range map[string]string{b.in: `side file \S+/in: no good\n  task:  \w+_0\n`, b.Path("none"): "/none does not exist", b.Dir: "is a folder"} {
		b.fails(want, func(p *rackfold.Plan) {
			side := rackfold.SideFile(p, path, func(io.Reader) (bool, error) { return false, errors.New("no good") })
			p.Lines(b.in).Filter(func(int64, string) bool { return side() }).WriteText(b.out)
		})
	}
}
