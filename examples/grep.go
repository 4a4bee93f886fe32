package examples

import (
	"fmt"
	"regexp"

	"github.com/rackfold/rackfold"
)

// GrepArgs are the arguments of Grep.
type GrepArgs struct {
	Paths
	Regex string `help:"a regular expression, in Go's syntax"`
	Group uint   `help:"the group of it to count; 0 is the whole match" default:"0"`
}

// tally sorts by count, downward, and then by text.
type tally struct {
	Count int `rackfold:"desc"`
	Match string
}

// Grep writes how often each match occurs, a tab, and the match, with the commonest first.
func Grep(p *rackfold.Plan, a GrepArgs) {
	pattern, err := regexp.Compile(a.Regex)
	if err == nil && a.Group > uint(pattern.NumSubexp()) {
		err = fmt.Errorf("%q has no group %d", a.Regex, a.Group)
	}
	if err != nil {
		p.Refuse(err)
		return
	}
	matches := rackfold.Map(p.LineViews(a.In), func(_ int64, line rackfold.View, out *rackfold.Emitter[rackfold.View, int]) error {
		for _, groups := range pattern.FindAllSubmatch(line, -1) {
			if match := groups[a.Group]; match != nil {
				out.Emit(match, 1)
			}
		}
		return nil
	})
	tallies := rackfold.Map(matches.Fold("grep-search", rackfold.Sum), func(match rackfold.View, n int, out *rackfold.Emitter[tally, struct{}]) error {
		out.Emit(tally{n, string(match)}, struct{}{})
		return nil
	})
	tallies.Sort("grep-sort").WriteText(a.Out)
}
