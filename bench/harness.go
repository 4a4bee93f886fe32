package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/rackfold/rackfold/bench/internal/measure"
	"github.com/rackfold/rackfold/bench/internal/verify"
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

// compare times every side of j in turn, so that a change in the machine's speed reaches them all.
func (h *harness) compare(ctx context.Context, j job) ([]result, error) {
	inputDir, err := h.inputDir(ctx, j.input)
	if err != nil {
		return nil, err
	}
	inputs := j.input.paths(inputDir)
	checker, err := verify.NewChecker(j.rules, inputs...)
	if err != nil {
		return nil, err
	}
	if j.onCluster {
		if err := h.upload(ctx, inputDir); err != nil {
			return nil, err
		}
	}
	// Otherwise the runtime would give back the checker's tables while a side is timed.
	debug.FreeOSMemory()
	runSide := func(s side, round string) (measure.Usage, error) {
		if err := errors.Join(h.resetRunDir(), h.writeScripts(j), loadPageCache(inputDir)); err != nil {
			return measure.Usage{}, err
		}
		if j.onCluster {
			if err := os.Mkdir(h.outputDir(), 0o750); err != nil {
				return measure.Usage{}, err
			}
		}
		argv := s.command(h, inputs)
		usage, err := h.execute(ctx, j.name+"-"+s.engine.name, argv)
		if err == nil && j.onCluster {
			err = h.download(ctx)
		}
		if err == nil {
			log.Printf("%s, %s: %s took %.3f s", j.name, round, s.engine, usage.Wall.Seconds())
			err = checker.Check(s.engine.name, h.outputDir(), s.engine.promises)
		}
		if err != nil {
			return measure.Usage{}, fmt.Errorf("%s: %w", s.engine, err)
		}
		return usage, nil
	}

	// A virtual machine can be very slow the first time that it touches a page of memory.
	// A cluster's nodes must also have the program, and their daemons' code must be compiled.
	for range map[bool]int{false: 1, true: clusterWarmUps}[j.onCluster] {
		if _, err := runSide(j.rackfold, "warm-up"); err != nil {
			return nil, err
		}
	}
	results := make([]result, len(j.sides()))
	for round := 1; round <= h.runs; round++ {
		for i, s := range j.sides() {
			usage, err := runSide(s, fmt.Sprint("run ", round))
			if err != nil {
				return nil, err
			}
			results[i] = result{engine: s.engine, runs: append(results[i].runs, usage)}
		}
	}
	return results, nil
}

// execute measures argv, which writes the output folder, and keeps what it prints under logName.
func (h *harness) execute(ctx context.Context, logName string, argv []string) (measure.Usage, error) {
	logPath := filepath.Join(h.workDir, "logs", logName+".log")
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
