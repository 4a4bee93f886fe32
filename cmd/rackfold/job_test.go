package main

import (
	"path"
	"strings"
	"testing"
)

func TestALocalJobCanBeListedAndKilled(t *testing.T) {
	b := newStreamBox(t, "in", "a\n")
	says := func(line string, want ...string) {
		t.Helper()
		got := b.Command(strings.Fields(line)...)
		if err := got.Run(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, &got.Err)
		}
		for _, text := range want {
			if !strings.Contains(got.Out.String(), text) {
				t.Errorf("%s: want %q in\n%s", line, text, &got.Out)
			}
		}
	}
	lastJob := func() string {
		runs := b.Glob("state/rackfold/jobs/*")
		return path.Base(runs[len(runs)-1])
	}
	b.run(0, b.script("mapper", "cat; echo hello >&2; echo reporter:counter:my,count,7 >&2"))
	says("job -counter "+lastJob()+" my count", "7\n")
	says("job -counter "+lastJob()+" org.apache.hadoop.mapreduce.JobCounter DATA_LOCAL_MAPS", "1\n")
	says("job -logs "+lastJob(), "hello\n")

	p := b.start("-output other" + b.script("mapper", `: > "$BOX/started"; sleep 600`))
	b.awaitFile("started")
	says("job -list", "SUCCEEDED", "RUNNING")
	says("job -kill "+lastJob(), "Killed job")
	p.Exit(1).Says("killed by rackfold job -kill")
	says("job -status "+lastJob(), "Job state: KILLED")
	b.Run(1, "job", "-status", "job_1_0001").Says("there is no job_1_0001 in your history")
}
