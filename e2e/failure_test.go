package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestARetriedTaskCountsOnce(t *testing.T) {
	for _, side := range []string{"map", "reduce"} {
		for _, fault := range []string{"fail", "panic", "crash", "exit", "die"} {
			order := side + " once " + fault
			t.Run(order, func(t *testing.T) {
				b := newBox(t, "in", "a\na\n"+order+"\nz\n")
				b.run(0, "obey in out").Says(`warning: 1 attempt failed and ran again`).Counts(
					"Failed "+side+" tasks=1", "Launched "+side+" tasks=2",
					"map calls=4", "Map input records=4", "reduce calls=3", "Reduce output records=3")
				b.WantOutput("out", "a\t2\n"+order+"\t1\nz\t1\n")
			})
		}
	}
}

func TestAFailedJobSaysWhyAndBlocksNothing(t *testing.T) {
	for _, c := range []struct {
		order, options string
		attempts       int
		cause          string
	}{
		{"map fail", "", 4, `/in, offset 2: told to fail\n    returned by \S+obey.func\d\n.*obey_test.go:\d+\n  task:  attempt_\w+_m_000000_3, the last of 4 failed attempts\n  split: .*/in:0\+11$`},
		{"map fail", " -Dmapreduce.map.maxattempts=2", 2, `told to fail`},
		{"reduce fail", " -Dmapreduce.reduce.maxattempts=3", 3, `key "reduce fail": told to fail\n    returned by \S+obey.func\d\n.*obey_test.go:\d+\n  task:  attempt_\w+_r_000000_2`},
		{"map panic", "", 4, `offset 2: panic: told to panic\n.*e2e\.follow\n.*obey_test\.go:\d+`},
		{"map crash", "", 4, `exited with status 2; from its log:\s+panic: told to crash(?s:.*)log: +/.*_m_000000_3\.log`},
		{"map exit", "", 4, `its worker exited with status 3`},
		{"reduce die", "", 4, `its worker was killed \(SIGKILL\), perhaps by the system for lack of memory`},
	} {
		t.Run(c.order, func(t *testing.T) {
			b := newBox(t, "in", "a\n"+c.order+"\n")
			p := b.run(1, "obey in out"+c.options).Says(`^obey: job_\d+_0001 \("obey"\) failed: `, c.cause)
			b.want("failed attempts", len(b.events("attempt_failed")), c.attempts)
			b.want("job_failed events", len(b.events("job_failed")), 1)
			b.want("times that the failure is told", strings.Count(p.Err.String(), "failed: "), 1)
			b.WantNone("out")
			b.Write("in", "a\n")
			b.run(0, "obey in out")
		})
	}
}

func TestAFullDiskNamesTheFolderAndTheRemedy(t *testing.T) {
	const scratchIsFull = `the scratch folder \S+/scratch is full.* -D mapreduce\.cluster\.local\.dir=DIR`
	const outputIsFull = `the disk that holds \S+ is full.*write the output elsewhere`
	in, _ := numbered(100)
	for _, c := range []struct {
		name, line string
		limit      int
		want       string
	}{
		{"map output", "list", 100_000, scratchIsFull},
		{"background spill", "list" + tinyRing, 100_000, scratchIsFull},
		{"merge of spills", "list" + tinyRing, 1_200_000, scratchIsFull},
		{"reducer's merge", "list" + blockSize(300_000) + overHTTP + " -Dmapreduce.reduce.input.buffer.percent=0", 1_200_000, scratchIsFull},
		{"reducer's output", "list" + blockSize(300_000), 1_200_000, outputIsFull},
		{"map-only output", "copy", 100_000, outputIsFull},
		{"history", "list" + blockSize(10_000), 30_000, `history in \S+/state/rackfold: .* -D rackfold\.history\.dir=DIR`},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBox(t, "in", in)
			b.Env = []string{fmt.Sprint(fileLimitVariable, "=", c.limit)}
			if p := b.run(1, c.line+" in out").Says(c.want); strings.Contains(p.Err.String(), "failed attempts") {
				t.Errorf("a full disk is not worth a retry:\n%s", &p.Err)
			}
			b.WantNone("out")
		})
	}
}
