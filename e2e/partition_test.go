package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestMapOnlyJobsKeepTheOrderOfEachSplit(t *testing.T) {
	for line, want := range map[string][]string{
		"copy":                {"b a b\n", "z\n"},
		"count" + reducers(0): {"b\t1\na\t1\nb\t1\n", "z\t1\n"},
	} {
		t.Run("", func(t *testing.T) {
			b := newBox(t, "in/1", "b a b\n", "in/2", "z\n")
			b.run(0, line+" in out").Counts("Launched reduce tasks=0", "Spilled Records=0", "Map input records=2")
			b.want("files", b.Glob("out/*"), "[out/_SUCCESS out/part-m-00000 out/part-m-00001]")
			b.want("parts", b.Read("out/part-*"), want)
		})
	}
}

func TestHashingPutsEachKeyInOneSortedPart(t *testing.T) {
	words := lines(300, func(i int) string { return fmt.Sprintf("%03d", i) })
	b := newBox(t, "in/1", words, "in/2", words)
	b.run(0, "count in out"+reducers(3))
	b.want("files", b.Glob("out/*"), "[out/_SUCCESS out/part-r-00000 out/part-r-00001 out/part-r-00002]")
	for _, part := range b.Read("out/part-*") {
		if counts := slices.Collect(strings.Lines(part)); len(counts) < 50 || !slices.IsSorted(counts) {
			t.Errorf("want a fair share of the keys, in order; got %q", counts)
		}
	}
	b.want("counts", strings.Join(slices.Sorted(strings.Lines(b.Output("out"))), ""), strings.ReplaceAll(words, "\n", "\t2\n"))
}

func TestCustomPartitioner(t *testing.T) {
	b := newBox(t, "in", "b 2x 0y\na 2z 2w\n")
	b.run(0, "route in out"+reducers(3))
	b.want("parts", b.Read("out/part-*"), []string{"b\t0y\n", "", "a\t2z,2w\nb\t2x\n"})
	b.run(1, "route in bad"+reducers(2)).Says(`/in, offset 0: the partitioner gave 2 for key "b", but the reducers are 0 to 1`)
}

func TestTotalOrderIsBalanced(t *testing.T) {
	const n = 200_000 // more than the sample reads
	for name, number := range map[string]func(int) int{
		"shuffled": func(i int) int { return i * 7919 % n },
		"sorted":   func(i int) int { return i },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, "in", lines(n, func(i int) string { return fmt.Sprint(number(i) - n/2) }))
			b.run(0, "ranked in out"+reducers(4)+blockSize(300_000)).Counts(fmt.Sprint("Map input records=", n))
			b.WantOutput("out", lines(n, func(i int) string { return fmt.Sprint(i-n/2, "\t1") }))
			for i, part := range b.Read("out/part-*") {
				if keys := strings.Count(part, "\n"); keys < n/5 || keys > n/3 {
					t.Errorf("part %d has %d of %d keys", i, keys, n)
				}
			}
		})
	}
}
