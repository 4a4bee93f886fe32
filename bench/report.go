package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/bench/internal/measure"
)

func formatHeader(m measure.Machine, o options, versions []string) string {
	var b strings.Builder
	b.WriteString("# Benchmark\n\n")
	fmt.Fprintf(&b, "- Machine: %s, %d cores, %.1f GiB\n", m.CPU, m.Cores, float64(m.MemoryBytes)/(1024*mib))
	fmt.Fprintf(&b, "- Each side: cores %d, memory setting %d MiB, timed runs %d\n", o.cores, o.memoryMB, o.runs)
	fmt.Fprintf(&b, "- Data: seed %d, scale %g\n", o.seed, o.scale)
	fmt.Fprintf(&b, "- Versions: %s\n", strings.Join(versions, "; "))
	if len(o.settings) > 0 {
		fmt.Fprintf(&b, "- Extra settings for Rackfold: `%s`\n", strings.Join(o.settings, "`, `"))
	}
	return b.String()
}

func formatComparison(j job, scale float64, c comparison) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n## %s: %g MB of %s\n\n", j.name, float64(j.input.scaledSize(scale))/mb, j.input.name)
	b.WriteString("| Side | Median seconds (min to max) | Ratio to Rackfold | CPU seconds | Peak MiB, all processes | Peak MiB, largest process |\n")
	b.WriteString("|---|--:|--:|--:|--:|--:|\n")
	row := func(name any, r result) {
		seconds := r.seconds()
		fmt.Fprintf(&b, "| %s | %.3f (%.3f to %.3f) | %.2f | %.2f | %.0f | %.0f |\n", name,
			median(seconds), slices.Min(seconds), slices.Max(seconds), r.ratioTo(c.rackfold), r.cpuSeconds(), r.treeMiB(), r.processMiB())
	}
	row(c.rackfold.engine, c.rackfold)
	if j.control != nil {
		row("control: "+j.control.name, c.control)
	}
	for _, peer := range c.peers {
		row(peer.engine, peer)
	}
	if j.onCluster {
		b.WriteString("\nCPU and memory are only the client's.\n")
	}
	for _, t := range j.targets {
		fmt.Fprintf(&b, "\nTarget, %s: %s.\n", t.goal, t.judge(c))
	}
	return b.String()
}
