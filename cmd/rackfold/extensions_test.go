package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// These jobs have no counterpart on Hadoop, and so no recorded answer.

func runJob(b *sandbox.Box, status int, line string) *sandbox.Process {
	return b.Run(status, words(b, "", "streaming $JOB "+line)...)
}

func TestTotalOrderFollowsSortBy(t *testing.T) {
	var in, want strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&in, "%d\tv\n", i*7%3000)
		fmt.Fprintf(&want, "%d\tv\n", 2999-i)
	}
	b := sandbox.New(t, "in/a", in.String())
	runJob(b, 0, "-mapper cat -combiner cat -totalOrder -sortBy 1nr -numReduceTasks 3")
	b.WantOutput("out", want.String())
	for i, part := range b.Read("out/part-*") {
		if lines := strings.Count(part, "\n"); lines < 500 || lines > 1500 {
			t.Errorf("part %d has %d of 3000 lines", i, lines)
		}
	}
}

func TestInputThatHadoopMisreadsIsRefused(t *testing.T) {
	for _, c := range []struct{ name, content, options, want string }{
		{"in/a", "\xff\xfea\x00\n\x00", "", "in/a.*UTF-16"},
		{"in/a.snappy", "\x00\x00\x00\x06\x00\x00\x00\x08\x06\x14hel", "", "in/a.snappy"},
		{"in/a.deflate", "\x78\x9c\x03\x00\x00\x00\x00\x01", "-inputformat NLine", "cannot be cut by lines"},
	} {
		b := sandbox.New(t, c.name, c.content)
		runJob(b, 1, "-mapper cat "+c.options).Says(c.want)
	}
}
