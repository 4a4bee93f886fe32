package main

import (
	"strings"

	"github.com/rackfold/rackfold"
)

func wordCount(p *rackfold.Plan, a paths) {
	rackfold.Map(p.Lines(a.In), words).Fold("wordcount", rackfold.Sum).WriteText(a.Out)
}

func words(_ int64, line string, out *rackfold.Emitter[string, int]) error {
	for word := range strings.FieldsSeq(line) {
		out.Emit(word, 1)
	}
	return nil
}
