package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// streaming gives j its sides: one Streaming command line for Rackfold and Hadoop alike, and GNU's pipeline if it has one.
// In args, settings come first, as Hadoop demands.
func streaming(j job, pipeline string, args ...string) job {
	commandLine := func(h *harness, inputs []string) []string {
		var shipped []string
		for _, name := range slices.Sorted(maps.Keys(j.scripts)) {
			shipped = append(shipped, filepath.Join(h.runDir(), name))
		}
		if shipped != nil {
			shipped = []string{"-files", strings.Join(shipped, ",")}
		}
		return slices.Concat(shipped, args, []string{"-input", inputs[0], "-output", h.outputDir()})
	}
	j.rackfold = side{rackfoldEngine, func(h *harness, inputs []string) []string {
		return slices.Concat([]string{h.rackfoldPath, "streaming"}, rackfoldSettings(h, reducerPerCore(h)), commandLine(h, inputs))
	}}
	if pipeline != "" {
		j = j.against(gnuPipeline(pipeline))
	}
	return j.against(side{hadoopEngine, func(h *harness, inputs []string) []string {
		return h.hadoop.Streaming(append(hadoopTuning(h), commandLine(h, inputs)...)...)
	}})
}
