package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// numbered returns input for "list" and "join", and their output, in which each key's values rise.
func numbered(keys int) (in, out string) {
	const records = 40_000
	values := make([][]string, keys)
	in = lines(records, func(i int) string {
		key, first, second := i*31%keys, fmt.Sprintf("%020d", 2*i), fmt.Sprintf("%020d", 2*i+1)
		values[key] = append(values[key], first, second)
		return fmt.Sprintf("%04d %s %s", key, first, second)
	})
	return in, lines(keys, func(key int) string { return fmt.Sprintf("%04d\t%s", key, strings.Join(values[key], ",")) })
}

func TestEveryPathKeepsValuesInInputOrder(t *testing.T) {
	const (
		reduce     = " -Dmapreduce.reduce."
		factor2    = " -Dmapreduce.task.io.sort.factor=2"
		compress   = " -Dmapreduce.map.output.compress=true"
		smallSpace = overHTTP + least + reduce + "shuffle.input.buffer.percent=0.03"
	)
	oneMap, manyMaps := blockSize(1<<30), blockSize(150_000)
	in, want := numbered(100)
	for _, c := range []struct {
		name, line string
		counts     []string
	}{
		{"one spill", "list" + oneMap, []string{"Map spills=1", "Map merges=0", "Spilled Records=80000", "Combine input records=0"}},
		{"one merge of spills", "list" + oneMap + tinyRing, []string{"Map spills>2", "Map spills<9", "Map merges=1", "Spilled Records>80000"}},
		{"early spills", "list" + oneMap + tinyRing + " -Dmapreduce.map.sort.spill.percent=0.1", []string{"Map spills>19"}},
		{"merges by the factor", "list" + oneMap + tinyRing + factor2 + " -Dio.sort.spill.percent=0.3", []string{"Map merges>2"}},
		{"one combined spill", "join" + oneMap, []string{"Combine input records=80000", "Combine output records=100", "Reduce input records=100"}},
		{"combined again from minspills", "join" + oneMap + tinyRing, []string{"Combine input records>80000", "Reduce input records=100"}},
		{"not below minspills", "join" + oneMap + tinyRing + " -Dmapreduce.map.combine.minspills=99", []string{"Combine input records<80001", "Reduce input records>200"}},
		{"in place", "list" + manyMaps, []string{"Segments read in place=13", "Shuffled Maps =13", "Reduce input groups=100"}},
		{"in place by the factor", "list" + manyMaps + factor2, []string{"Disk-to-disk merges>0"}},
		{"fetched to memory", "list" + manyMaps + overHTTP, []string{"Segments fetched to memory=13", "Segments read in place=0", "Memory-to-memory merges=0", "Memory-to-disk merges=0"}},
		{"memory to memory", "list" + manyMaps + overHTTP + reduce + "merge.memtomem.enabled=true" + reduce + "merge.memtomem.threshold=3", []string{"Memory-to-memory merges>0"}},
		{"memory to disk", "list" + manyMaps + smallSpace, []string{"Memory-to-disk merges>0"}},
		{"memory to disk through the combiner", "join" + manyMaps + smallSpace, []string{"Memory-to-disk merges>0", "Reduce input records<1300"}},
		{"memory emptied for the reducer", "list" + manyMaps + overHTTP + reduce + "input.buffer.percent=0", []string{"Memory-to-disk merges=1"}},
		{"disk to disk", "list" + manyMaps + overHTTP + factor2 + reduce + "shuffle.memory.limit.percent=0" + reduce + "shuffle.parallelcopies=1", []string{"Segments fetched to disk=13", "Disk-to-disk merges>0"}},
		{"uncompressed", "list" + manyMaps, []string{"Map output materialized bytes>1600000"}},
		{"snappy", "list" + oneMap + tinyRing + compress, []string{"Map output materialized bytes<800000"}},
		{"zstd", "list" + manyMaps + smallSpace + compress + " -Dmapreduce.map.output.compress.codec=org.apache.hadoop.io.compress.ZStandardCodec", []string{"Reduce shuffle bytes<400000"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBox(t, "in", in)
			b.run(0, c.line+" in out").Counts(c.counts...).Counts("Map output records=80000", "Failed Shuffles=0")
			b.WantOutput("out", want)
		})
	}
}

func TestValuesFollowTheFilesAndNotTheMapNumbers(t *testing.T) {
	b := newBox(t, "in/a", "k 1\n", "in/b", "k 2 3 4\nk 5\n", "in/c", "k 6 7\n")
	b.run(0, "list in out")
	b.WantOutput("out", "k\t1,2,3,4,5,6,7\n")
}

func TestCombiningTableThatOverflows(t *testing.T) {
	const keys = 100_000
	b := newBox(t, "in", lines(2*keys, func(i int) string { return fmt.Sprintf("%06d the", i%keys) }))
	b.run(0, "count in out"+tinyRing+blockSize(1<<30)).Counts("Map spills>1", "Map output records=400000", "Reduce input groups=100001")
	b.WantOutput("out", lines(keys, func(i int) string { return fmt.Sprintf("%06d\t2", i) })+"the\t200000\n")
}

func TestOneKeysValuesMayExceedMemory(t *testing.T) {
	for name, options := range map[string]string{"in place": "", "fetched": overHTTP} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			const memory = "<67108864"
			b.run(0, "bigkey 100000 out -Dmapreduce.job.maps=30"+least+options).
				Counts("Reduce shuffle bytes>100000000", "Peak Map Physical memory (bytes)"+memory, "Peak Reduce Physical memory (bytes)"+memory)
			b.WantOutput("out", "key\t100000\n")
		})
	}
}

func TestDamagedMapOutputIsMadeAgain(t *testing.T) {
	for _, harm := range []string{"remove file.out", "truncate file.out", "flip file.out", "remove file.out.index", "flip file.out.index"} {
		for name, options := range map[string]string{" in place": "", " fetched": overHTTP} {
			t.Run(harm+name, func(t *testing.T) {
				// With one slot the longer file's map has ended when the other starts.
				b := newBox(t, "in/long", strings.Repeat("x\n", 100), "in/short", "map once "+harm+"\n")
				b.run(0, "obey in out"+oneSlot+options).Says(`warning: 1 attempt failed and ran again; the first was attempt_\w+_m_000000_0`).
					Counts("Launched map tasks=3", "Failed map tasks=1", "IO_ERROR>0", "Failed Shuffles>0", "map calls=101", "reduce calls=2")
				b.WantOutput("out", "map once "+harm+"\t1\nx\t100\n")
			})
		}
	}
}

func TestOpenFilesDoNotGrowWithTheTasks(t *testing.T) {
	in := lines(20_000, func(i int) string { return fmt.Sprintf("%09d", i*7919%20_000) })
	want := lines(20_000, func(i int) string { return fmt.Sprintf("%09d", i) })
	for name, options := range map[string]string{"in place": reducers(80), "over HTTP": reducers(4) + overHTTP} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, "in", in)
			b.Env = []string{openLimitVariable + "=64"}
			b.run(0, "sort in out -Dyarn.nodemanager.resource.cpu-vcores=2"+blockSize(2000)+options).Counts("Launched map tasks=100", "Failed reduce tasks=0")
			b.WantOutput("out", want)
		})
	}
}

func TestTheRingGrowsForALargeSplitUnlessItIsSet(t *testing.T) {
	b := newBox(t, "in", lines(900_000, func(i int) string { return fmt.Sprintf("%099d", i) }))
	const oneMap = "sort in out --overwrite -Dmapreduce.map.memory.mb=700 -Dfs.local.block.size=134217728"
	b.run(0, oneMap).Counts("Map spills=1")
	b.run(0, oneMap+" -Dmapreduce.task.io.sort.mb=100").Counts("Map spills=2")
}

func TestAnIdleCombinerIsLeftOutButNotForAHotKey(t *testing.T) {
	const distinct, hot = 200_000, 100_000
	b := newBox(t, "in", lines(distinct, func(i int) string { return fmt.Sprintf("%06d x", i) }), "hot", strings.Repeat("hot x\n", hot))
	options := " -Drackfold.input.pack=true" + blockSize(1<<30) + reducers(8)
	b.run(0, "join in out"+options).Counts("Combine input records>10000", fmt.Sprint("Combine input records<", distinct/4), fmt.Sprint("Reduce output records=", distinct))
	b.run(0, "join in,hot both"+options).Counts("Launched map tasks=1", fmt.Sprint("Reduce input records=", distinct+1))
}
