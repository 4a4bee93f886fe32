package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"strconv"
)

func (h *harness) venvDir() string { return filepath.Join(h.cacheDir, "venv") }
func (h *harness) python() string  { return filepath.Join(h.venvDir(), "bin", "python") }

// pipInstall puts exactly this version of a package in the benchmark's own virtual environment.
func (h *harness) pipInstall(ctx context.Context, name, version string) error {
	const printVersion = "import importlib.metadata as m, sys; print(m.version(sys.argv[1]))"
	if found, err := firstLine(ctx, h.python(), "-I", "-c", printVersion, name); err == nil && found == version {
		return nil
	}
	log.Printf("installing %s %s in %s", name, version, h.venvDir())
	if _, err := firstLine(ctx, "python3", "-m", "venv", h.venvDir()); err != nil {
		return fmt.Errorf("install Python 3.11 or newer with its venv module: %w", err)
	}
	if _, err := firstLine(ctx, h.python(), "-m", "pip", "install", "--quiet", name+"=="+version); err != nil {
		return fmt.Errorf("let pip reach its index, or leave this peer out of -peers: %w", err)
	}
	return nil
}

// sqlSide has a Python script run one query. All such scripts take the same arguments.
func sqlSide(e *engine, script, query string) side {
	return side{e, func(h *harness, inputs []string) []string {
		return append([]string{
			h.python(), "-I", "-c", script,
			query, h.outputDir(), h.tempDir(), strconv.Itoa(h.cores), strconv.Itoa(h.memoryMB),
		}, inputs...)
	}}
}
