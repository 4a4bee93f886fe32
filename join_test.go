package rackfold_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
)

// plainJoin is the rule. An absent side is empty.
func plainJoin(left, right string, keepLeft, keepRight bool) string {
	var keys []string
	sides := [2]map[string][]string{{}, {}}
	for side, text := range []string{left, right} {
		for line := range strings.Lines(text) {
			words := strings.Fields(line)
			keys, sides[side][words[0]] = append(keys, words[0]), append(sides[side][words[0]], words[1])
		}
	}
	slices.Sort(keys)
	var joined strings.Builder
	for _, key := range slices.Compact(keys) {
		lefts, rights := sides[0][key], sides[1][key]
		if lefts == nil && keepRight {
			lefts = []string{""}
		} else if rights == nil && keepLeft {
			rights = []string{""}
		}
		for _, l := range lefts {
			for _, r := range rights {
				fmt.Fprintf(&joined, "%s\t%s\t%s\n", key, l, r)
			}
		}
	}
	return joined.String()
}

func TestJoinsAgreeWithPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	side := func(n int) string {
		return lines(n, func(i int) string { return fmt.Sprint(random.IntN(150), " ", i) })
	}
	left, right := side(300), side(200)
	for name, options := range map[string][]rackfold.Option{
		"plain":       nil,
		"total order": {rackfold.TotalOrder(), rackfold.Reducers(3), blockSize(300)},
		"in passes":   {blockSize(200), rackfold.Set("mapreduce.task.io.sort.factor", "2"), rackfold.Set("rackfold.shuffle.direct.reads", "false")},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, "left", left, "right", right, "empty", "")
			result := b.run(func(p *rackfold.Plan) {
				l, r := pairs(p, b.Path("left")), pairs(p, b.Path("right"))
				rackfold.Join("self", l, l, options...).WriteText(b.Path("self"))
				rackfold.Join("inner", l, r, options...).WriteText(b.Path("inner"))
				rackfold.LeftJoin("left", l, r, options...).WriteText(b.Path("outer"))
				rackfold.FullJoin("full", l, r.Sort("sorted"), options...).WriteText(b.Path("full"))
				rackfold.FullJoin("lone", pairs(p, b.Path("empty")), r, options...).WriteText(b.Path("lone"))
			})
			b.WantOutput("self", plainJoin(left, left, false, false))
			b.WantOutput("inner", plainJoin(left, right, false, false))
			b.WantOutput("outer", plainJoin(left, right, true, false))
			b.WantOutput("full", plainJoin(left, right, true, true))
			b.WantOutput("lone", plainJoin("", right, true, true))
			b.want("records counted", result.Counter("test", "pairs"), 500)
		})
	}
}
