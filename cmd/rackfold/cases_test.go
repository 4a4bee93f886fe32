package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/storage/local"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// caseDir has a README, which gives the format of its files.
const caseDir = "testdata/streaming"

// shorthands are the variables of a command line in a test.
const shorthands = `LIB=org.apache.hadoop.mapred.lib IO=org.apache.hadoop.io JOB='-input in -output out'
BYFIELDS="-partitioner $LIB.KeyFieldBasedPartitioner" PARTITION=mapreduce.partition.keypartitioner.options
COMPARE="-D mapreduce.job.output.key.comparator.class=$LIB.KeyFieldBasedComparator" SORT=mapreduce.partition.keycomparator.options
`

type streamingCase struct {
	name, text, answer string // text is all but the answer
	fields             map[string][]string
	files              []string // name, content, name, content
}

// caseFile starts with a case that has no name, whose files the others get too.
type caseFile []*streamingCase

func parseCases(t *testing.T, text string) caseFile {
	t.Helper()
	c := &streamingCase{fields: map[string][]string{}}
	cases := caseFile{c}
	for line := range strings.Lines(text) {
		word, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch word {
		case "":
			continue
		case ">":
			c.answer += line
			continue
		case "case":
			c = &streamingCase{name: rest, fields: map[string][]string{}, files: slices.Clone(cases[0].files)}
			cases = append(cases, c)
		case "file":
			name, quoted, _ := strings.Cut(rest, " ")
			content, err := strconv.Unquote(quoted)
			if err != nil && quoted != "" {
				t.Fatalf("%s: %v in %s", c.name, err, line)
			}
			c.files = append(c.files, name, content)
		case "|":
			c.files[len(c.files)-1] += rest + "\n"
		case "#", "setup", "run", "hadoop", "sweep", "says", "ordered", "local":
			c.fields[word] = append(c.fields[word], rest)
		default:
			t.Fatalf("%s: cannot read %s", c.name, line)
		}
		c.text += line
	}
	return cases
}

func readCases(t *testing.T) map[string]caseFile {
	t.Helper()
	paths, _ := filepath.Glob(caseDir + "/*.txt")
	if len(paths) == 0 {
		t.Fatal("no cases in", caseDir)
	}
	files := map[string]caseFile{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[path] = parseCases(t, string(text))
	}
	return files
}

func shell(b *sandbox.Box, script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Stderr = b.Dir, os.Stderr
	out, err := cmd.Output()
	b.Must(err)
	return string(out)
}

// words splits a command line as a shell does, but expands no glob.
func words(b *sandbox.Box, n, line string) []string {
	return strings.Split(strings.TrimSuffix(shell(b, shorthands+"set -f; N="+n+`; printf '%s\0' `+line), "\x00"), "\x00")
}

func (c *streamingCase) box(t *testing.T) *sandbox.Box {
	b := sandbox.New(t, c.files...)
	for _, script := range c.fields["setup"] {
		shell(b, script)
	}
	return b
}

// sweep returns the values of $N.
func (c *streamingCase) sweep() []string {
	return strings.Split(strings.Join(c.fields["sweep"], " "), " ")
}

// check runs the case here, and wants its answer.
func (c *streamingCase) check(t *testing.T) {
	t.Parallel()
	for _, n := range c.sweep() {
		c.checkIn(t, c.box(t), n, func() {})
	}
}

// checkIn calls fetch when the jobs have run.
func (c *streamingCase) checkIn(t *testing.T, b *sandbox.Box, n string, fetch func(), options ...string) {
	var p *sandbox.Process
	for _, line := range c.fields["run"] {
		p = b.Command(slices.Concat([]string{"streaming"}, options, words(b, n, line))...)
		_ = p.Run() // the status is part of the answer
	}
	fetch()
	if got := c.observe(b, p.ProcessState.ExitCode(), p.Err.String()); got != c.answer {
		said, _, _ := strings.Cut(p.Err.String(), "Counters: ")
		t.Fatalf("%q\ngot:\n%swant:\n%sstderr:\n%s", p.Args[1:], got, c.answer, said)
	}
	p.Says(c.fields["says"]...)
}

// observe describes a job that has run in b, on either side.
func (c *streamingCase) observe(b *sandbox.Box, status int, console string) string {
	lines := []string{fmt.Sprint("status ", status)}
	if status == 0 {
		lines = append(lines, "counts "+c.stableCounters(console))
	}
	b.Must(fs.WalkDir(os.DirFS(b.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		// Hadoop leaves the finished parts of a failed job.
		kept := status == 0 || name == "out/_SUCCESS" || slices.Contains(c.files, name)
		if err == nil && kept && strings.HasPrefix(name, "out/") && !entry.IsDir() && !strings.HasSuffix(name, ".crc") {
			lines = append(lines, name+" "+c.canonical(decode(b, name)))
		}
		return err
	}))
	return "> " + strings.Join(lines, "\n> ") + "\n"
}

var (
	builtInGroup = regexp.MustCompile(`^(File .* Counters|Job Counters|Shuffle Errors|Map-Reduce Framework|Rackfold.*)$`)
	combines     = regexp.MustCompile(`(?i)combiner|aggregate`)
)

// stableCounters are the user's, and those of records that spills and combining do not affect.
func (c *streamingCase) stableCounters(console string) string {
	stable := []string{"Map input records", "Map output records", "Reduce input groups", "Reduce output records"}
	if !combines.MatchString(strings.Join(c.fields["run"], " ")) {
		stable = append(stable, "Reduce input records")
	}
	var counts []string
	group := ""
	for line := range strings.Lines(console[max(strings.LastIndex(console, "Counters: "), 0):]) {
		count := strings.TrimSpace(line)
		switch name, value, _ := strings.Cut(count, "="); {
		case !strings.HasPrefix(line, "\t\t"):
			group = count
		case value == "0":
		case !builtInGroup.MatchString(group):
			counts = append(counts, group+"/"+count)
		case slices.Contains(stable, name):
			counts = append(counts, count)
		}
	}
	slices.Sort(counts)
	return "[" + strings.Join(counts, ", ") + "]"
}

// decode undoes compression, and makes lines of a SequenceFile's header and records.
func decode(b *sandbox.Box, name string) string {
	data, err := os.ReadFile(b.Path(name))
	b.Must(err)
	layout := format.Layout{Kind: format.Streams, MaxRecord: 1 << 20}
	if bytes.HasPrefix(data, []byte("SEQ\x06")) {
		layout.Kind = format.Sequence
	}
	in, err := format.Open(local.Store{}, format.Split{Path: b.Path(name), Length: int64(len(data)), FileSize: int64(len(data))}, layout)
	b.Must(err)
	defer in.Close()
	if file := in.Sequence; file != nil {
		data = fmt.Appendln(nil, file.KeyClass, file.ValueClass, file.Compression)
		if file.Codec != nil {
			data = fmt.Appendln(data, file.Codec.Suffix)
		}
		for _, key, value, ok := file.Next(); ok; _, key, value, ok = file.Next() {
			data = fmt.Appendf(data, "%x\t%x\n", key, value)
		}
	} else {
		data, err = io.ReadAll(in.Stream)
		b.Must(err)
	}
	b.Must(in.Err())
	return string(data)
}

// canonical sorts the values of each key, unless their order counts.
func (c *streamingCase) canonical(text string) string {
	lines := slices.Collect(strings.Lines(text))
	for start, end := 0, 0; start < len(lines) && c.fields["ordered"] == nil; start = end {
		key, _, _ := strings.Cut(lines[start], "\t")
		for end++; end < len(lines) && strings.HasPrefix(lines[end], key+"\t"); {
			end++
		}
		slices.Sort(lines[start:end])
	}
	if text = strings.Join(lines, ""); len(text) > 2000 {
		return fmt.Sprintf("%d lines, sha256 %.8x", len(lines), sha256.Sum256([]byte(text)))
	}
	return strconv.Quote(text)
}

func TestStreamingGivesTheRecordedAnswers(t *testing.T) {
	for _, cases := range readCases(t) {
		for _, c := range cases[1:] {
			t.Run(c.name, c.check)
		}
	}
}
