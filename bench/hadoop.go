package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/testenv/hadoop"
)

//go:embed HadoopJobs.java
var hadoopJobsSource []byte

var hadoopEngine = &engine{name: "hadoop", install: installHadoop}

func installHadoop(ctx context.Context, h *harness) (string, error) {
	// The local shuffle escapes its files' paths and then cannot find them.
	if strings.ContainsAny(h.workDir, " %") {
		return "", fmt.Errorf("choose a -dir with no space or %% in its path: Hadoop's local runner fails in %q", h.workDir)
	}
	java, err := javaVersion(ctx)
	if err != nil {
		return "", err
	}
	if h.hadoop, err = hadoop.Install(ctx); err != nil {
		return "", err
	}
	source := h.binary("HadoopJobs.java")
	if err := errors.Join(os.MkdirAll(filepath.Dir(source), 0o750), os.WriteFile(source, hadoopJobsSource, 0o600)); err != nil {
		return "", err
	}
	// The lints that are off are about Hadoop's own jars.
	if _, err := firstLine(ctx, "javac", "-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", h.hadoop.Jars(), "-d", filepath.Dir(source), source); err != nil {
		return "", fmt.Errorf("compile Hadoop's jobs, which needs a JDK: %w", err)
	}
	h.hadoop.JavaOptions = []string{fmt.Sprintf("-Xmx%dm", h.memoryMB), "-XX:+UseParallelGC", "-Djava.io.tmpdir=" + h.tempDir()}
	return fmt.Sprintf("Hadoop %s (local runner, %s)", hadoop.Version, java), nil
}

// hadoopExample runs one of stock Hadoop's examples on the local runner.
func hadoopExample(name string, settings ...string) side {
	return side{hadoopEngine, func(h *harness, inputs []string) []string {
		return hadoopExampleCommand(h, name, append(defines(settings...), inputs[0], h.outputDir())...)
	}}
}

// hadoopJob runs one of those in HadoopJobs.java.
func hadoopJob(name string, settings ...string) side {
	return side{hadoopEngine, func(h *harness, inputs []string) []string {
		return h.hadoop.Compiled(h.binary(""), "HadoopJobs", slices.Concat(hadoopTuning(h), defines(settings...), []string{name, h.outputDir()}, inputs)...)
	}}
}

func hadoopExampleCommand(h *harness, name string, args ...string) []string {
	return h.hadoop.Example(slices.Concat([]string{name}, hadoopTuning(h), args)...)
}

func hadoopTuning(h *harness) []string {
	// All the tasks share one heap. At 2 GiB and two slots, this is 256 MiB and 0.3 each.
	sortMB := max(1, min(256, h.memoryMB/4/h.cores))
	shuffleShare := min(0.3, 0.6/float64(h.cores))
	return defines(
		fmt.Sprint("mapreduce.local.map.tasks.maximum=", h.cores),
		fmt.Sprint("mapreduce.local.reduce.tasks.maximum=", h.cores),
		reducerPerCore(h),
		fmt.Sprint("fs.local.block.size=", 128*mib),
		fmt.Sprint("mapreduce.task.io.sort.mb=", sortMB),
		fmt.Sprint("mapreduce.reduce.shuffle.input.buffer.percent=", shuffleShare),
		"mapreduce.task.io.sort.factor=100",
		"io.file.buffer.size=131072",
		"mapreduce.client.completion.pollinterval=50",
		"mapreduce.client.progressmonitor.pollinterval=50",
		"hadoop.tmp.dir="+h.tempDir(),
		"mapreduce.jobtracker.staging.root.dir="+h.tempDir(),
	)
}

func reducerPerCore(h *harness) string { return fmt.Sprint("mapreduce.job.reduces=", h.cores) }
