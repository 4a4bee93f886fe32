package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/rackfold/rackfold/bench/internal/verify"
)

// An engine is Rackfold or one of its peers.
type engine struct {
	name     string
	promises verify.Promises
	// install makes the engine ready to run, and describes its version.
	install func(ctx context.Context, h *harness) (version string, err error)
}

func (e *engine) String() string { return e.name }

var allPeers = []*engine{duckDBEngine, gnuEngine, sparkEngine, hadoopEngine}

// A side is one engine's way to do a job. Its command starts in the harness's
// temporary folder and must create the output folder.
type side struct {
	engine  *engine
	command func(h *harness, inputs []string) []string
}

// installEngines readies all that the chosen jobs need before any is timed, and returns the versions.
func (h *harness) installEngines(ctx context.Context) ([]string, error) {
	var versions []string
	installed := map[*engine]bool{}
	for _, j := range h.jobs {
		for _, s := range j.sides() {
			if installed[s.engine] {
				continue
			}
			version, err := s.engine.install(ctx, h)
			if err != nil {
				return nil, fmt.Errorf("set up %s: %w", s.engine, err)
			}
			installed[s.engine] = true
			versions = append(versions, version)
		}
	}
	return versions, nil
}

// firstLine runs a command to its end and returns the first line that it prints.
func firstLine(ctx context.Context, name string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, name, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	line, _, _ := strings.Cut(string(out), "\n")
	return line, nil
}

func javaVersion(ctx context.Context) (string, error) {
	version, err := firstLine(ctx, "java", "--version")
	if err != nil {
		return "", fmt.Errorf("install Java 17 or newer: %w", err)
	}
	return version, nil
}

// defines spells key=value settings as Hadoop's and Rackfold's command lines take them.
func defines(settings ...string) []string {
	var args []string
	for _, setting := range settings {
		args = append(args, "-D", setting)
	}
	return args
}
