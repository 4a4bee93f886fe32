package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rackfold/rackfold/bench/internal/measure"
	"github.com/rackfold/rackfold/internal/testenv/hadoop"
)

// A harness runs sides, one at a time, in the work folder.
type harness struct {
	options
	hadoop, stock hadoop.Hadoop // for the local runner, and for the cluster
	clusterIsUp   bool
}

func (h *harness) runDir() string    { return filepath.Join(h.workDir, "bench-run") }
func (h *harness) outputDir() string { return filepath.Join(h.runDir(), "out") }
func (h *harness) tempDir() string   { return filepath.Join(h.runDir(), "tmp") }

func (h *harness) logPath(name string) string { return filepath.Join(h.workDir, "logs", name+".log") }

func (h *harness) resetRunDir() error {
	return errors.Join(os.RemoveAll(h.runDir()), os.MkdirAll(h.tempDir(), 0o750))
}

func (h *harness) writeScripts(j job) error {
	for name, text := range j.scripts {
		if err := os.WriteFile(filepath.Join(h.runDir(), name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// execute measures argv, which writes the output folder, and keeps what it prints under logName.
func (h *harness) execute(ctx context.Context, logName string, argv []string) (measure.Usage, error) {
	logPath := h.logPath(logName)
	if err := os.MkdirAll(filepath.Dir(logPath), 0o750); err != nil {
		return measure.Usage{}, err
	}
	logFile, err := os.Create(logPath)
	if err != nil {
		return measure.Usage{}, err
	}
	usage, err := measure.Run(ctx, measure.Command{
		Argv:      argv,
		Env:       []string{"TMPDIR=" + h.tempDir()},
		Dir:       h.tempDir(),
		Cores:     h.cores,
		OutputDir: h.outputDir(),
	}, logFile)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if err != nil {
		err = fmt.Errorf("%w; %s ends:\n%s", err, logPath, lastLines(logPath, 15))
	}
	return usage, errors.Join(err, logFile.Close())
}

func lastLines(path string, n int) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	all := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(all[max(0, len(all)-n):], "\n")
}
