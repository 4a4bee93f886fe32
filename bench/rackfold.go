package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/rackfold/rackfold/bench/internal/verify"
)

var rackfoldPromises = verify.Promises{Stable: true, SortedParts: true}

var rackfoldEngine = &engine{name: "rackfold", promises: rackfoldPromises, install: installRackfold}

func installRackfold(ctx context.Context, h *harness) (string, error) {
	if h.rackfoldPath != "" {
		_, err := exec.LookPath(h.rackfoldPath)
		return "Rackfold (prebuilt)", err
	}
	h.rackfoldPath = filepath.Join(h.workDir, "bin", "rackfold")
	_, err := firstLine(ctx, "env", "CGO_ENABLED=0", "go", "build", "-o", h.rackfoldPath, "github.com/rackfold/rackfold/cmd/rackfold")
	if err != nil {
		return "", fmt.Errorf("run the benchmark inside the source tree, or pass -rackfold: %w", err)
	}
	revision, err := firstLine(ctx, "git", "describe", "--always", "--dirty")
	if err != nil {
		revision = "(outside git)"
	}
	return "Rackfold " + revision, nil
}

// rackfoldExample runs one of the examples, with defaults for all but the budget, the folders and settings.
func rackfoldExample(name string, settings ...string) side {
	return side{rackfoldEngine, func(h *harness, inputs []string) []string {
		return slices.Concat(
			[]string{h.rackfoldPath, "example", name},
			defines(
				fmt.Sprint("yarn.nodemanager.resource.cpu-vcores=", h.cores),
				fmt.Sprint("yarn.nodemanager.resource.memory-mb=", h.memoryMB),
				"mapreduce.cluster.local.dir="+filepath.Join(h.tempDir(), "local"),
				"rackfold.history.dir="+filepath.Join(h.tempDir(), "history"),
			),
			defines(settings...),
			defines(h.settings...),
			inputs,
			[]string{h.outputDir()},
		)
	}}
}
