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

func TestSmallExamples(t *testing.T) {
	var hits strings.Builder
	for i := range 200 {
		fmt.Fprintf(&hits, `{"time":"2026-03-01T12:00:00Z","page":"/a","ms":%d,"other":[]}`+"\n", 1+i*7%100)
	}
	hits.WriteString(`{"time":"2026-03-01T23:30:00-01:00","page":"/a","ms":0.5}`)
	files := []string{
		"text", "b1 a22 b1\n\nc3 a22 b1 a0\n", "numbers", "b 10\na 9 more\n\nb -2\nb 9\nb 10\n",
		"left", "a\t1\nb\t2\tx\nb\t3\nc\n", "right", "b\t4\nd\t5\nb\t6\n", "hits", hits.String(),
	}
	const both = "b\t2\tx\t4\nb\t2\tx\t6\nb\t3\t4\nb\t3\t6\n"
	for line, want := range map[string]string{
		`grep text out [a-z]\d+`:          "3\tb1\n2\ta22\n1\ta0\n1\tc3\n",
		`grep text out (a)\d|c 1`:         "3\ta\n",
		`grep text out z`:                 "",
		"secondarysort numbers out":       "a\t1\t9\nb\t1\t-2\nb\t2\t9\nb\t3\t10\nb\t4\t10\n",
		"join left right out":             both,
		"join -kind left left right out":  "a\t1\t\n" + both + "c\t\t\n",
		"join left right out --kind full": "a\t1\t\n" + both + "c\t\t\nd\t\t5\n",
		"logstats hits out": `{"page":"/a","day":"2026-03-01","hits":200,"p50":50,"p95":95,"p99":99}` + "\n" +
			`{"page":"/a","day":"2026-03-02","hits":1,"p50":0.5,"p95":0.5,"p99":0.5}` + "\n",
	} {
		t.Run(line, func(t *testing.T) {
			b := sandbox.New(t, files...)
			runExample(b, 0, line)
			b.WantOutput("out", want)
		})
	}
}

func TestSmallExamplesRefuse(t *testing.T) {
	b := sandbox.New(t, "in", `{"page":"/a"}`)
	for line, want := range map[string]string{
		"grep in out (":             "missing closing",
		"grep in out a 1":           "has no group 1",
		"join in in out --kind odd": "must be inner, left or full",
		"secondarysort in out":      "/in, offset 0: bad record: no number follows",
		"logstats in out":           `/in, offset 0: bad record: it needs "time"`,
	} {
		status := 2
		if strings.Contains(want, "bad record") {
			status = 1
		}
		runExample(b, status, line).Says(want)
		b.WantNone("out")
	}
}
