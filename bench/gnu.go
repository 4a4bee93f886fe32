package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/rackfold/rackfold/bench/internal/verify"
)

var gnuEngine = &engine{name: "gnu", promises: verify.Promises{Stable: true}, install: findGNU}

func findGNU(ctx context.Context, _ *harness) (string, error) {
	sort, err := firstLine(ctx, "sort", "--version")
	if err != nil {
		return "", fmt.Errorf("install GNU coreutils: %w", err)
	}
	if !strings.Contains(sort, "GNU coreutils") {
		return "", fmt.Errorf("put GNU coreutils first on PATH: found %q", sort)
	}
	mawk, err := firstLine(ctx, "mawk", "-W", "version")
	if err != nil {
		return "", fmt.Errorf("install mawk: %w", err)
	}
	return sort + " with " + mawk, nil
}

const gnuPrelude = `set -euo pipefail
tuned_sort() { sort -s -S "${MEMORY_MB}M" --parallel="$CORES" -t $'\t' "$@"; }
mkdir "$2"
exec > "$2/part"
`

// gnuPipeline runs a bash script that reads the file "$1" and prints the result.
// It may use $CORES, the job's scripts in $SCRIPTS, and tuned_sort for a stable sort of tab-separated fields.
func gnuPipeline(script string) side {
	return side{gnuEngine, func(h *harness, inputs []string) []string {
		return []string{
			"env", "LC_ALL=C", fmt.Sprint("CORES=", h.cores), fmt.Sprint("MEMORY_MB=", h.memoryMB), "SCRIPTS=" + h.runDir(),
			"bash", "-c", gnuPrelude + script, "gnu", inputs[0], h.outputDir(),
		}
	}}
}
