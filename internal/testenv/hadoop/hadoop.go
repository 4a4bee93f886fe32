// Package hadoop installs and launches stock Hadoop in local mode, as a judge
// for tests and a peer for the benchmark.
package hadoop

import (
	"path/filepath"
	"slices"
)

const (
	// Version is the release of Hadoop that Install provides.
	Version = "3.5.0"

	// The examples and Streaming are plain job jars, which run on a newer Hadoop.
	jobsVersion  = "3.4.2"
	examplesJar  = "hadoop-mapreduce-examples-" + jobsVersion + ".jar"
	streamingJar = "hadoop-streaming-" + jobsVersion + ".jar"
)

// Hadoop is an installation that is ready to run. Its jobs make links in the
// current folder, so start each in a folder of its own.
type Hadoop struct {
	// JavaOptions are extra arguments for the JVM, such as -Xmx2g.
	JavaOptions []string

	java, jarDir, confDir string
}

// Example returns the command line of "hadoop jar hadoop-mapreduce-examples.jar args...".
func (h Hadoop) Example(args ...string) []string { return h.runJar(examplesJar, args) }

// Streaming returns the command line of "hadoop jar hadoop-streaming.jar args...".
func (h Hadoop) Streaming(args ...string) []string { return h.runJar(streamingJar, args) }

func (h Hadoop) runJar(jar string, args []string) []string {
	return h.launch("org.apache.hadoop.util.RunJar", append([]string{filepath.Join(h.jarDir, jar)}, args...))
}

// launch returns the command line that runs a class, or a source file, with Hadoop on the class path.
func (h Hadoop) launch(main string, args []string) []string {
	classPath := h.confDir + string(filepath.ListSeparator) + filepath.Join(h.jarDir, "*")
	return slices.Concat(
		[]string{h.java, "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", classPath},
		h.JavaOptions,
		[]string{main},
		args,
	)
}
