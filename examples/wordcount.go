package examples

import "github.com/rackfold/rackfold"

// WordCount writes each word, a tab, and how often it occurs.
func WordCount(p *rackfold.Plan, a Paths) {
	rackfold.Map(p.Lines(a.In), words).Fold("wordcount", rackfold.Sum).WriteText(a.Out)
}

func words(_ int64, line string, out *rackfold.Emitter[string, int]) error {
	for word := range rackfold.Words(line) {
		out.Emit(word, 1)
	}
	return nil
}
