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

var (
	rackfoldEngine = &engine{name: "rackfold", promises: rackfoldPromises, install: installRackfold}
	// libraryEngine is Rackfold inside a user's program, which is built only for the jobs that run it.
	libraryEngine = &engine{name: "rackfold", promises: rackfoldPromises, install: installGoJobs}
)

func installRackfold(ctx context.Context, h *harness) (string, error) {
	if h.rackfoldPath != "" {
		_, err := exec.LookPath(h.rackfoldPath)
		return "Rackfold (prebuilt)", err
	}
	h.rackfoldPath = h.binary("rackfold")
	revision, err := build(ctx, "cmd/rackfold", h.rackfoldPath)
	return "Rackfold " + revision, err
}

func installGoJobs(ctx context.Context, h *harness) (string, error) {
	revision, err := build(ctx, "bench/gojobs", h.binary("gojobs"))
	return "Rackfold library " + revision, err
}

func (h *harness) binary(name string) string { return filepath.Join(h.workDir, "bin", name) }

// build compiles one of this module's programs.
func build(ctx context.Context, pkg, binary string) (revision string, err error) {
	_, err = firstLine(ctx, "env", "CGO_ENABLED=0", "go", "build", "-o", binary, "github.com/rackfold/rackfold/"+pkg)
	if err != nil {
		return "", fmt.Errorf("build %s, which needs the benchmark to run inside the source tree: %w", pkg, err)
	}
	if revision, err = firstLine(ctx, "git", "describe", "--always", "--dirty"); err != nil {
		revision = "(outside git)"
	}
	return revision, nil
}

// rackfoldExample runs one of the examples.
func rackfoldExample(name string, settings ...string) side {
	return side{rackfoldEngine, func(h *harness, inputs []string) []string {
		return append([]string{h.rackfoldPath, "example", name}, planArgs(h, inputs, settings...)...)
	}}
}

// goJob runs one of the plans of the program in gojobs.
func goJob(name string) side {
	return side{libraryEngine, func(h *harness, inputs []string) []string {
		return append([]string{h.binary("gojobs"), name}, planArgs(h, inputs)...)
	}}
}

func planArgs(h *harness, inputs []string, settings ...string) []string {
	return slices.Concat(rackfoldSettings(h, settings...), inputs, []string{h.outputDir()})
}

// rackfoldSettings leave the defaults for all but the budget, the folders and settings.
func rackfoldSettings(h *harness, settings ...string) []string {
	return slices.Concat(
		defines(
			fmt.Sprint("yarn.nodemanager.resource.cpu-vcores=", h.cores),
			fmt.Sprint("yarn.nodemanager.resource.memory-mb=", h.memoryMB),
			"mapreduce.cluster.local.dir="+filepath.Join(h.tempDir(), "local"),
			"rackfold.history.dir="+filepath.Join(h.tempDir(), "history"),
		),
		defines(settings...),
		defines(h.settings...),
	)
}
