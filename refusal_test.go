package rackfold_test

import (
	"math/big"
	"testing"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/internal/harness"
	"github.com/rackfold/rackfold/rackfoldtest"
)

type hidden struct {
	Shown int
	lost  int
}

// readOnly can be read from text, but not written.
type readOnly struct{ text string }

func (r *readOnly) UnmarshalText(text []byte) error { r.text = string(text); return nil }

func zeros[K, V any](p *rackfold.Plan) rackfold.Data[K, V] {
	return rows(p, 1, func(int) (key K, val V) { return key, val })
}

func keepFirst[V any](a, _ V) V { return a }

func TestMistakesCiteTheUsersLine(t *testing.T) {
	b := newBox(t)
	out := b.out
	for want, build := range map[string]plan{
		`step "s": its key: \[\]int has no order`:          func(p *rackfold.Plan) { zeros[[]int, int](p).Sort("s").WriteText(out) },
		`its value: field lost of \S+hidden is unexported`: func(p *rackfold.Plan) { zeros[int, hidden](p).Fold("s", keepFirst).Values().Filter(nil) },
		`its value: interface {} cannot be stored`:         func(p *rackfold.Plan) { zeros[int, any](p).Sort("s") },
		`cannot hold a View`:                               func(p *rackfold.Plan) { p.LineViews(b.in).Fold("s", keepFirst) },
		`its sort order: \*int has no order`: func(p *rackfold.Plan) {
			rackfold.ReduceSorted("s", zeros[int, *int](p), func(v *int) *int { return v }, list)
		},
		`step "j": its key: \*int has no order[^\n]*$`:        func(p *rackfold.Plan) { rackfold.Join("j", zeros[*int, int](p), zeros[*int, bool](p)) },
		`step "d": .*\[\]int has no order`:                    func(p *rackfold.Plan) { rackfold.Distinct("d", zeros[int, []int](p)) },
		`cannot be negative`:                                  func(p *rackfold.Plan) { rackfold.Top("t", zeros[int, int](p), -1, keepFirst) },
		`give PartitionByKey a func\(int, int\) int`:          func(p *rackfold.Plan) { zeros[int, int](p).Fold("s", keepFirst, rackfold.PartitionByKey[string](nil)) },
		`Keep\("k"\): field lost`:                             func(p *rackfold.Plan) { zeros[int, hidden](p).Keep("k") },
		`named output "n": chan int cannot be stored`:         func(p *rackfold.Plan) { rackfold.NamedOutput[int, chan int](p, "n") },
		`WriteText: field lost`:                               func(p *rackfold.Plan) { zeros[int, hidden](p).WriteText(out) },
		`WriteJSON: field text of \S+readOnly is unexported`:  func(p *rackfold.Plan) { zeros[int, readOnly](p).WriteJSON(out) },
		`WriteJSON: .*make the map hold pointers`:             func(p *rackfold.Plan) { zeros[int, map[string]big.Int](p).WriteJSON(out) },
		`both write the field "Value"`:                        func(p *rackfold.Plan) { zeros[struct{ Value int }, int](p).WriteJSON(out) },
		`JSONLines: field lost`:                               func(p *rackfold.Plan) { rackfold.JSONLines[hidden](p, b.in) },
		`CSV: field lost`:                                     func(p *rackfold.Plan) { rackfold.CSV[hidden](p, b.in) },
		`CSV: field L of .*\[\]int cannot be read from text`:  func(p *rackfold.Plan) { rackfold.CSV[struct{ L []int }](p, b.in) },
		`CSV: a row needs a struct`:                           func(p *rackfold.Plan) { rackfold.CSV[string](p, b.in) },
		`a Dialect or a Header is an option only of WriteCSV`: func(p *rackfold.Plan) { zeros[int, int](p).WriteText(out, rackfold.Dialect{}) },
		`belong to the step that shuffles`:                    func(p *rackfold.Plan) { zeros[int, int](p).WriteText(out, rackfold.Reducers(2)) },
		`step "r": its result goes on to another job: .*lost`: func(p *rackfold.Plan) {
			made := rackfold.Reduce("r", zeros[int, int](p), func(int, *rackfold.Values[int], *rackfold.Emitter[int, hidden]) error { return nil })
			rackfold.Map(made, func(int, hidden, *textPairs) error { return nil }).Sort("s").WriteText(out)
		},
	} {
		b.fails(`^\S+/refusal_test.go:\d+: .*`+want, build)
	}
	b.WantNone("out", "state")
}

func TestArgumentsArriveExactlyOrAreRefused(t *testing.T) {
	b := newBox(t)
	type args struct{ Limit *int }
	rackfoldtest.Run(t, func(p *rackfold.Plan, a args) {
		rows(p, 1, func(int) (string, *int) { return "limit", a.Limit }).WriteText(b.out)
	}, args{new(0)})
	b.WantOutput("out", "limit\t0\n")
	type nested struct{ Inner hidden }
	_, err := rackfold.Run(harness.With(t.Context(), &harness.Harness{}), func(*rackfold.Plan, nested) {}, nested{hidden{lost: 1}})
	b.wantError(err, "cannot be sent to the workers: field Inner .* field lost")
}
