package examples

import (
	"bytes"

	"github.com/rackfold/rackfold"
)

// Sort orders lines by the bytes before their first tab. Lines that tie keep their order.
func Sort(p *rackfold.Plan, a Paths) {
	rackfold.Map(p.LineViews(a.In), cutAtTab).Sort("sort").Write(a.Out, rejoinLine)
}

// cutAtTab leaves the tab in the value, so that a line without one comes back as it was.
func cutAtTab(_ int64, line rackfold.View, out *rackfold.Emitter[rackfold.View, rackfold.View]) error {
	tab := bytes.IndexByte(line, '\t')
	if tab < 0 {
		tab = len(line)
	}
	out.Emit(line[:tab], line[tab:])
	return nil
}

func rejoinLine(dst []byte, key, rest rackfold.View) []byte {
	return append(append(append(dst, key...), rest...), '\n')
}
