//go:build hadoop

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/hadoop"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// None of the lines changes a file, so both sides see one folder, with the same times in it.
func TestFSAgreesWithHadoop(t *testing.T) {
	h, err := hadoop.Install(t.Context())
	b := sandbox.New(t, "d/a", "a\n", "d/_S", "", "d/.gone.crc", "sum", "d/sub/c", "ccc", "big", strings.Repeat("x", 1280))
	b.Must(err)
	h.JavaOptions = []string{"-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + t.TempDir()}
	for _, line := range []string{
		"-D a=b -ls -h d/ ./big file://@/d/{a,s*} gone gone*",
		"-ls -R @/d/sub",
		"-du -s -h big d/*",
		"-cat d/a gone d d/sub/*",
		"-mkdir d big x/y big/x",
		"-touchz big d x/y",
		"-put d/a big d/a",
		"-rm d gone",
		"-test -z big",
		"-test -e d big",
	} {
		args := strings.Fields(line)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "@", b.Dir)
		}
		command := h.FS(args...)
		var stdout, stderr strings.Builder
		theirs := exec.CommandContext(t.Context(), command[0], command[1:]...)
		theirs.Dir, theirs.Stdout, theirs.Stderr = b.Dir, &stdout, &stderr
		if err := theirs.Run(); theirs.ProcessState == nil {
			t.Fatal(err)
		}
		ours := b.Run(theirs.ProcessState.ExitCode(), append([]string{"fs"}, args...)...)
		if ours.Out.String() != stdout.String() || errorLines(ours.Err.String()) != errorLines(stderr.String()) {
			t.Errorf("%s: we printed\n%s%s\nand Hadoop\n%s%s", line, &ours.Out, &ours.Err, &stdout, &stderr)
		}
	}
}

// errorLines leaves out Hadoop's log and each side's usage text.
func errorLines(stderr string) string {
	stderr, _, _ = strings.Cut(stderr, "Usage:")
	return strings.Join(regexp.MustCompile(`(?m)^-?[a-z]+: .*`).FindAllString(stderr, -1), "\n")
}
