package examples

import (
	"bytes"
	"fmt"

	"github.com/rackfold/rackfold"
)

// JoinArgs are the arguments of Join.
type JoinArgs struct {
	Left  string `help:"lines of a key, a tab and the rest"`
	Right string `help:"the same; best the side with fewer lines for each key"`
	Out   string `help:"the folder to write; it must not exist"`
	Kind  string `flag:"kind" default:"inner" help:"inner, left or full; a side with no match is empty"`
}

// Join writes a key, the rest of a left line and the rest of a right line, for each two with that key.
func Join(p *rackfold.Plan, a JoinArgs) {
	left, right := rackfold.Map(p.LineViews(a.Left), keyAndRest), rackfold.Map(p.LineViews(a.Right), keyAndRest)
	switch a.Kind {
	case "inner":
		rackfold.Join("join", left, right).WriteText(a.Out)
	case "left":
		rackfold.LeftJoin("join", left, right).WriteText(a.Out)
	case "full":
		rackfold.FullJoin("join", left, right).WriteText(a.Out)
	default:
		p.Refuse(fmt.Errorf("--kind is %q, but must be inner, left or full", a.Kind))
	}
}

func keyAndRest(_ int64, line rackfold.View, out *rackfold.Emitter[rackfold.View, rackfold.View]) error {
	if len(line) > 0 {
		key, rest, _ := bytes.Cut(line, []byte("\t"))
		out.Emit(key, rest)
	}
	return nil
}
