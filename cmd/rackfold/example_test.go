package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

const teraRecordSize = 100

func TestWordCountSplitsOnASCIISpaceAlone(t *testing.T) {
	b := sandbox.New(t, "in", "\ufeffthe cat\tthe\r\n\n  The\vcat\fno\u00a0break\rthe \xd6\xd0\x00")
	runExample(b, 0, "wordcount in out")
	b.WantOutput("out", "The\t1\ncat\t2\nno\u00a0break\t1\nthe\t3\n\xd6\xd0\x00\t1\n")
}

func TestSortIsStableAndOrderedAcrossParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// The first are keys that would sort otherwise if the tab were part of them.
	lines := []string{"a\x01\tx\n", "a\tz\n", "a\n", "a\t\n", "\n", "\tno key\n", "\xff\t\xfe\t\x00\n", "a\ta\n"}
	for i := range 5000 {
		lines = append(lines, fmt.Sprintf("%x\t%d\n", random.IntN(300), -i))
	}
	b := sandbox.New(t, "in/a", strings.Join(lines[:1000], ""), "in/b", strings.Join(lines[1000:], ""))
	runExample(b, 0, "sort -D mapreduce.job.reduces=4 -D fs.local.block.size=9000 in out")
	key := func(line string) string { return line[:strings.IndexAny(line, "\t\n")] }
	slices.SortStableFunc(lines, func(x, y string) int { return strings.Compare(key(x), key(y)) })
	b.WantOutput("out", strings.Join(lines, ""))
	if parts := b.Read("out/part-r-*"); len(parts) != 4 || slices.Contains(parts, "") {
		t.Errorf("want 4 parts and none empty, got %d", len(parts))
	}
}

func TestTeraGenSortAndValidate(t *testing.T) {
	b := sandbox.New(t)
	runExample(b, 0, "teragen 1k rows").Counts(fmt.Sprint("CHECKSUM=", int64(0x1f9ffe645ec)))
	rows := b.Output("rows")
	if len(rows) != 1000*teraRecordSize || !strings.HasPrefix(rows, "JimGrayRIP") {
		t.Fatalf("got %d bytes that start with %.10q", len(rows), rows)
	}
	runExample(b, 0, "teragen -D mapreduce.job.maps=7 1000 seven").Counts("Launched map tasks=7")
	b.WantOutput("seven", rows)

	runExample(b, 0, "terasort -D mapreduce.job.reduces=3 -D fs.local.block.size=7777 seven sorted")
	var records []string
	for record := range slices.Chunk([]byte(rows), teraRecordSize) {
		records = append(records, string(record))
	}
	slices.Sort(records)
	b.WantOutput("sorted", strings.Join(records, ""))

	runExample(b, 0, "teravalidate -D fs.local.block.size=7777 sorted report")
	b.WantOutput("report", "checksum\t1f9ffe645ec\n")
}

func TestTeraSortReplicas(t *testing.T) {
	for option, want := range map[string]string{"-Ddfs.replication=3": "1", "-Dmapreduce.terasort.output.replication=2": "2"} {
		b := sandbox.New(t, "in", "")
		runExample(b, 0, "terasort in out "+option)
		if log := b.Read("state/rackfold/jobs/*/events.jsonl")[0]; !strings.Contains(log, `"dfs.replication":"`+want+`"`) {
			t.Errorf("%s: want %s replicas in\n%s", option, want, log)
		}
	}
}

func TestTeraValidateFindsMisorder(t *testing.T) {
	records := func(keys string) (data string) {
		for _, key := range keys {
			data += strings.Repeat(string(key), teraRecordSize)
		}
		return data
	}
	for _, c := range []struct{ name, first, second, where string }{
		{"inside a split", "ba", "c", `in/0" at offset 100`},
		{"between splits", "acbd", "e", `in/0" at offset 200`},
		{"between files", "ac", "b", `in/1" at offset 0`},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := sandbox.New(t, "in/0", records(c.first), "in/1", records(c.second))
			runExample(b, 1, "teravalidate -D fs.local.block.size=200 in report").Says("misorder: 1 of the records")
			if report := b.Output("report"); strings.Count(report, "error\t") != 1 || !strings.Contains(report, c.where) {
				t.Errorf("want one error, %s, in\n%s", c.where, report)
			}
		})
	}
}

func TestTeraSortRefusesACutOffRecord(t *testing.T) {
	b := sandbox.New(t, "in", strings.Repeat("x", 250))
	runExample(b, 1, "terasort in out").Says(`/in, offset 200: the last record has 50 bytes`)
	b.WantNone("out")
}
