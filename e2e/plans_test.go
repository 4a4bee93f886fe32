package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/examples"
)

type (
	paths     = examples.Paths
	textPairs = rackfold.Emitter[string, string]
)

// copyLines has no shuffle.
func copyLines(p *rackfold.Plan, a paths) {
	p.Lines(a.In).Write(a.Out, func(dst []byte, _ int64, line string) []byte { return append(append(dst, line...), '\n') })
}

// countTwice is two jobs, which run side by side.
func countTwice(p *rackfold.Plan, a paths) {
	examples.WordCount(p, a)
	examples.WordCount(p, paths{In: a.In, Out: a.Out + "2"})
}

// locateLines writes FILE:OFFSET:LINE in input order.
func locateLines(p *rackfold.Plan, a paths) {
	rackfold.Map(p.Lines(a.In), func(offset int64, line string, out *rackfold.Emitter[struct{}, string]) error {
		out.Emit(struct{}{}, fmt.Sprintf("%s:%d:%s", filepath.Base(out.File()), offset, line))
		return nil
	}).Sort("locate").WriteText(a.Out)
}

// pairs reads lines of a key and any number of values.
func pairs(p *rackfold.Plan, path string) rackfold.Data[string, string] {
	return rackfold.Map(p.Lines(path), func(_ int64, line string, out *textPairs) error {
		words := strings.Fields(line)
		for _, val := range words[1:] {
			out.Emit(words[0], val)
		}
		return nil
	})
}

func list(key string, vals *rackfold.Values[string], out *textPairs) error {
	out.Emit(key, strings.Join(slices.Collect(vals.All()), ","))
	return nil
}

func listValues(p *rackfold.Plan, a paths) {
	rackfold.Reduce("list", pairs(p, a.In), list).WriteText(a.Out)
}

func keepLists(p *rackfold.Plan, a paths) {
	rackfold.Reduce("list", pairs(p, a.In), list).Keep("lists")
}

// joinValues writes what listValues does, through a combiner that shows any change of order.
func joinValues(p *rackfold.Plan, a paths) {
	pairs(p, a.In).Fold("join", func(x, y string) string { return x + "," + y }).WriteText(a.Out)
}

// routeByValue sends each value to the reducer that it names.
func routeByValue(p *rackfold.Plan, a paths) {
	byValue := rackfold.PartitionBy(func(_, val string, _ int) int { return int(val[0] - '0') })
	rackfold.Reduce("route", pairs(p, a.In), list, byValue).WriteText(a.Out)
}

// rankNumbers counts numbers, in their natural order across the parts.
func rankNumbers(p *rackfold.Plan, a paths) {
	rackfold.Map(p.Lines(a.In), func(_ int64, line string, out *rackfold.Emitter[int, int]) error {
		n, err := strconv.Atoi(line)
		out.Emit(n, 1)
		return err
	}).Fold("rank", rackfold.Sum, rackfold.TotalOrder()).WriteText(a.Out)
}

// bigKey gives one key a value of 1 KiB for each of In rows, and counts those that come in order.
func bigKey(p *rackfold.Plan, a paths) {
	type value struct {
		Row    int64
		Filler string
	}
	rows, _ := strconv.ParseInt(a.In, 10, 64)
	filler := strings.Repeat("x", 1<<10)
	values := rackfold.Map(p.Range(rows), func(row int64, _ struct{}, out *rackfold.Emitter[string, value]) error {
		out.Emit("key", value{row, filler})
		return nil
	})
	rackfold.Reduce("bigkey", values, func(key string, vals *rackfold.Values[value], out *rackfold.Emitter[string, int64]) error {
		var inOrder int64
		for val := range vals.All() {
			if val == (value{inOrder, filler}) {
				inOrder++
			}
		}
		out.Emit(key, inOrder)
		return nil
	}, rackfold.Reducers(1)).WriteText(a.Out)
}

// forgetful has a step whose result it does not use.
func forgetful(p *rackfold.Plan, a paths) {
	lines := rackfold.Map(p.Lines(a.In), func(_ int64, line string, out *rackfold.Emitter[string, int]) error {
		out.Counter("seen", "lines").Add(1)
		out.Emit(line, 1)
		return nil
	})
	lines.Fold("unused", rackfold.Sum)
	lines.WriteText(a.Out)
}
