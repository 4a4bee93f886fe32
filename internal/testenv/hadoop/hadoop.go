// Package hadoop installs and launches stock Hadoop, as a judge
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

// Class returns the command line that runs one whose name starts with org.apache.hadoop.
func (h Hadoop) Class(name string, args ...string) []string {
	return h.launch("org.apache.hadoop."+name, args)
}

// Source returns the command line that runs a Java source file.
func (h Hadoop) Source(path string, args ...string) []string { return h.launch(path, args) }

// Compiled returns the command line that runs a class from a folder.
func (h Hadoop) Compiled(dir, class string, args ...string) []string {
	h.confDir += string(filepath.ListSeparator) + dir
	return h.launch(class, args)
}

// Jars matches all of them.
func (h Hadoop) Jars() string { return filepath.Join(h.jarDir, "*") }

func (h Hadoop) runJar(jar string, args []string) []string {
	return h.launch("org.apache.hadoop.util.RunJar", append([]string{filepath.Join(h.jarDir, jar)}, args...))
}

// launch returns the command line that runs a class, or a source file, with Hadoop on the class path.
func (h Hadoop) launch(main string, args []string) []string {
	classPath := h.confDir + string(filepath.ListSeparator) + h.Jars()
	return slices.Concat(
		[]string{h.java, "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", classPath},
		h.JavaOptions,
		[]string{main},
		args,
	)
}
