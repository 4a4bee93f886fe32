// Package sandbox runs a test binary as the program under test, in a temporary folder that also takes
// its history and scratch.
package sandbox

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	programVariable = "RACKFOLD_TEST_PROGRAM"
	// Patience only keeps a broken test from hanging.
	Patience = 2 * time.Minute
)

// IsProgram tells TestMain to be the program, and run no tests. YARN's containers get none of our variables.
func IsProgram() bool { return os.Getenv(programVariable) != "" || os.Getenv("CONTAINER_ID") != "" }

// Box is the folder. Its methods take paths relative to it, and fail the test on an error.
type Box struct {
	Dir string
	Env []string // added to the program's
	t   *testing.T
}

// New makes a box that holds files, given as name, content, name, content.
func New(t *testing.T, files ...string) *Box {
	t.Helper()
	b := &Box{t: t}
	dir, err := os.MkdirTemp("", "box") // t.TempDir keeps the commas of a test's name, which would make a path a list
	b.Must(err)
	t.Cleanup(func() { b.Must(os.RemoveAll(dir)) })
	b.Dir, err = filepath.EvalSymlinks(dir)
	b.Must(err)
	for file := range slices.Chunk(files, 2) {
		b.Write(file[0], file[1])
	}
	return b
}

// Must ends the test on an error.
func (b *Box) Must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// Path returns the absolute path.
func (b *Box) Path(name string) string { return filepath.Join(b.Dir, name) }

// Write makes a file, and the folders above it.
func (b *Box) Write(name, content string) {
	b.t.Helper()
	b.Must(os.MkdirAll(filepath.Dir(b.Path(name)), 0o777))
	b.Must(os.WriteFile(b.Path(name), []byte(content), 0o666))
}

// Glob returns the names that match, in order.
func (b *Box) Glob(pattern string) []string {
	b.t.Helper()
	names, err := filepath.Glob(b.Path(pattern))
	b.Must(err)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, b.Dir+"/")
	}
	return names
}

// Read returns the content of each file that matches.
func (b *Box) Read(pattern string) (contents []string) {
	b.t.Helper()
	for _, name := range b.Glob(pattern) {
		data, err := os.ReadFile(b.Path(name))
		b.Must(err)
		contents = append(contents, string(data))
	}
	return contents
}

// Output returns the parts of a job's output, one after another.
func (b *Box) Output(dir string) string {
	b.t.Helper()
	if len(b.Glob(dir+"/_SUCCESS")) == 0 {
		b.t.Fatalf("%s has no _SUCCESS", dir)
	}
	return strings.Join(b.Read(dir+"/part-*"), "")
}

// WantOutput checks what Output returns.
func (b *Box) WantOutput(dir, want string) {
	b.t.Helper()
	if got := b.Output(dir); got != want {
		at := 0
		for at < min(len(got), len(want)) && got[at] == want[at] {
			at++
		}
		at = max(at-20, 0)
		b.t.Errorf("%s has %d bytes, want %d; from offset %d:\n got %.120q\nwant %.120q", dir, len(got), len(want), at, got[at:], want[at:])
	}
}

// WantNone checks that nothing matches.
func (b *Box) WantNone(patterns ...string) {
	b.t.Helper()
	for _, pattern := range patterns {
		if found := b.Glob(pattern); len(found) > 0 {
			b.t.Errorf("want no %s, but found %q", pattern, found)
		}
	}
}

// Process is one run of the program.
type Process struct {
	*exec.Cmd
	Out, Err bytes.Buffer
	box      *Box
}

// Command prepares a run. Its history goes in "state" and its scratch in "scratch".
func (b *Box) Command(args ...string) *Process {
	b.t.Helper()
	self, err := os.Executable()
	b.Must(err)
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	b.t.Cleanup(cancel)
	// $TMPDIR would not do: the program passes over one that is a tmpfs.
	args = append(slices.Clip(args), "-Dmapreduce.cluster.local.dir="+b.Path("scratch"))
	p := &Process{Cmd: exec.CommandContext(ctx, self, args...), box: b}
	p.Dir, p.Stdout, p.Stderr = b.Dir, &p.Out, &p.Err
	p.Env = slices.Concat(p.Environ(), []string{programVariable + "=1", "HADOOP_CONF_DIR=", "HOME=" + b.Path("home"), "XDG_STATE_HOME=" + b.Path("state")}, b.Env)
	return p
}

// Run runs the program, and wants the given exit status.
func (b *Box) Run(status int, args ...string) *Process {
	b.t.Helper()
	p := b.Command(args...)
	b.Must(p.Start())
	return p.Exit(status)
}

// Exit waits, and wants the given status. A program that exits by itself must have cleared up.
func (p *Process) Exit(status int) *Process {
	p.box.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != status {
		p.box.t.Fatalf("%q: want exit status %d, got %v\n%s", p.Args[1:], status, err, &p.Err)
	}
	if p.ProcessState.Exited() {
		p.box.WantNone("scratch/rackfold-scratch-*", ".rackfold-*", "home")
	}
	return p
}

// Says checks that stderr matches each pattern. In them, ^ and $ match at each line.
func (p *Process) Says(patterns ...string) *Process {
	p.box.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).Match(p.Err.Bytes()) {
			p.box.t.Errorf("%q: stderr does not match %#q:\n%s", p.Args[1:], pattern, &p.Err)
		}
	}
	return p
}

// Counter returns a count by its printed name, or 0 if it was not printed.
func (p *Process) Counter(name string) int64 {
	_, rest, _ := strings.Cut(p.Err.String(), "\t\t"+name+"=")
	digits, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// Counts checks claims such as "Map spills=1", "Map spills>1" and "Map spills<9".
func (p *Process) Counts(claims ...string) *Process {
	p.box.t.Helper()
	for _, claim := range claims {
		at := strings.LastIndexAny(claim, "<=>")
		bound, err := strconv.ParseInt(claim[at+1:], 10, 64)
		p.box.Must(err)
		got := p.Counter(claim[:at])
		if !map[byte]bool{'<': got < bound, '=': got == bound, '>': got > bound}[claim[at]] {
			p.box.t.Errorf("%q: want %s, got %d", p.Args[1:], claim, got)
		}
	}
	return p
}
