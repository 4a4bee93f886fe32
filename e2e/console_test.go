package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestCountersInHadoopsLayout(t *testing.T) {
	b := newBox(t, "in", "a\nb\na\n")
	p := b.run(0, "obey in out").Says(`^Job job_\d+_0001 completed successfully.*\nCounters: \d+\n(\t[^\t\n]+\n(\t\t[^\t\n]+=\d+\n)+)+\z`)
	text := p.Err.String()
	p.Says(fmt.Sprintf(`^Counters: %d$`, strings.Count(text, "\n\t\t")))
	b.want("groups", fmt.Sprintf("%q", regexp.MustCompile(`(?m)^\t[^\t].*`).FindAllString(text, -1)),
		`["\tFile System Counters" "\tJob Counters " "\tMap-Reduce Framework" "\tObey" "\tRackfold" "\tShuffle Errors" "\tFile Input Format Counters " "\tFile Output Format Counters "]`)
	p.Counts("Map input records=3", "Map output records=3", "Reduce input groups=2", "Reduce input records=3", "Reduce output records=2",
		"Launched map tasks=1", "Launched reduce tasks=1", "Bytes Read=6", "Bytes Written=8", "FILE: Number of bytes written>8", "map calls=3",
		fmt.Sprint("Reduce shuffle bytes=", p.Counter("Map output materialized bytes")))
	b.want("stdout", p.Out.String(), "")
}

func TestPlainProgressWithoutATerminal(t *testing.T) {
	b := newBox(t, "in", sixLines)
	p := b.run(0, "count in out"+blockSize(2))
	p.Says(`\ARunning job: job_\d+_0001 .*6 maps, 1 reducer.*\nmap 0% reduce 0%\n(map \d+% reduce \d+%\n)*map 100% reduce 100%\n`)
	b.want("has control codes", strings.ContainsAny(p.Err.String(), "\x1b\r"), false)
}

func TestAJobOutlivesTheReaderOfItsStderr(t *testing.T) {
	b := newBox(t, "in", "a\n")
	reader, writer, err := os.Pipe()
	b.Must(err)
	b.Must(reader.Close())
	p := b.Command("count", "in", "out")
	p.Stderr = writer
	b.Must(p.Start())
	b.Must(writer.Close())
	p.Exit(0)
	b.WantOutput("out", "a\t1\n")
}

func TestAQuietRunPrintsOnlyItsSummary(t *testing.T) {
	b := newBox(t, "in", "a\nb\n")
	lines := strings.Split(b.run(0, "forgetful --quiet in out").Err.String(), "\n")
	b.want("lines", len(lines), 4)
	for i, want := range []string{`^warning: \S+plans_test.go:\d+: this result is never used`, `^"map" took \S+ s and wrote /\S+/out$`, `^    seen: lines=2$`} {
		b.want(lines[i], regexp.MustCompile(want).MatchString(lines[i]), true)
	}
}
