//go:build hadoop

package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/hadoop"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// runHadoop runs one of Hadoop's examples, and returns what it printed.
func runHadoop(t *testing.T, b *sandbox.Box, line string) string {
	t.Helper()
	if strings.ContainsAny(b.Dir, " %") {
		t.Fatalf("Hadoop's local runner fails in %q: set TMPDIR to a path with no space or %%", b.Dir)
	}
	h, err := hadoop.Install(t.Context())
	b.Must(err)
	h.JavaOptions = []string{"-Xmx1g", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + t.TempDir()}
	words := strings.Fields(line)
	command := h.Example(slices.Concat(words[:1], []string{
		"-Dhadoop.tmp.dir=" + b.Path("hadoop-tmp"), "-Dmapreduce.jobtracker.staging.root.dir=" + b.Path("hadoop-tmp"),
		"-Dmapreduce.client.completion.pollinterval=50", "-Dmapreduce.client.progressmonitor.pollinterval=50",
	}, words[1:])...)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = b.Dir
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("hadoop %s: %v\n%s", line, err, printed)
	}
	return string(printed)
}

// runBoth runs an example on both sides, into hadoop-NAME and our-NAME. It wants the same files, and
// the same counts under the given names.
func runBoth(t *testing.T, b *sandbox.Box, line string, counters ...string) {
	t.Helper()
	name, _, _ := strings.Cut(line, " ")
	ourDir, theirDir := "our-"+name, "hadoop-"+name
	printed := runHadoop(t, b, line+" "+theirDir)
	ours := runExample(b, 0, line+" "+ourDir)
	b.WantOutput(ourDir, b.Output(theirDir))
	ourParts, theirParts := fmt.Sprint(b.Glob(ourDir+"/part-*")), fmt.Sprint(b.Glob(theirDir+"/part-*"))
	if strings.ReplaceAll(ourParts, ourDir, theirDir) != theirParts {
		t.Errorf("we wrote %s, and Hadoop %s", ourParts, theirParts)
	}
	for _, name := range counters {
		if line := fmt.Sprintf("\t\t%s=%d\n", name, ours.Counter(name)); !strings.Contains(printed, line) {
			t.Errorf("we count %q, but Hadoop printed\n%s", line, printed)
		}
	}
}

func TestWordCountAgreesWithHadoop(t *testing.T) {
	// Hadoop's example replaces bytes that are not UTF-8, and does not split on a vertical tab.
	gaps := []string{" ", " ", "  ", "\t", "\f", "\n", "\r\n", "\r", "\n\n", "\u00a0", "é", "中", "\x00"}
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 20_000 {
		fmt.Fprintf(&text, "%x%s", random.IntN(500), gaps[random.IntN(len(gaps))])
	}
	b := sandbox.New(t, "in/text", text.String(), "in/marked", "\ufeffno last newline", "in/empty", "", "in/_hidden", "hidden\n")
	runBoth(t, b, "wordcount -Dmapreduce.input.fileinputformat.split.maxsize=20000 in",
		"Map input records", "Map output records", "Reduce input groups", "Reduce output records", "Shuffled Maps ")
}

func TestTeraProgramsAgreeWithHadoop(t *testing.T) {
	b := sandbox.New(t)
	runBoth(t, b, "teragen 10000", "CHECKSUM", "Map input records", "Map output records")
	runBoth(t, b, "terasort -Dmapreduce.job.reduces=3 our-teragen", "Map input records", "Reduce input groups", "Reduce output records")
	runBoth(t, b, "teravalidate our-terasort", "Map input records")
}

func TestGrepAgreesWithHadoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 5000 {
		fmt.Fprintf(&text, "dfs.%x%c", random.IntN(1+random.IntN(300)), " \n."[random.IntN(3)])
	}
	b := sandbox.New(t, "in/text", text.String())
	const arguments = ` dfs\.([a-f0-9]+) 1`
	runHadoop(t, b, "grep in theirs"+arguments)
	runExample(b, 0, "grep in ours"+arguments)
	// Hadoop leaves the order of ties to chance.
	summary := func(dir string) (counts, sorted []string) {
		for line := range strings.Lines(b.Output(dir)) {
			counts, sorted = append(counts, strings.Fields(line)[0]), append(sorted, line)
		}
		slices.Sort(sorted)
		return counts, sorted
	}
	if ours, theirs := fmt.Sprint(summary("ours")), fmt.Sprint(summary("theirs")); ours != theirs || b.Output("ours") == "" {
		t.Errorf("we wrote %s, and Hadoop %s", ours, theirs)
	}
}
