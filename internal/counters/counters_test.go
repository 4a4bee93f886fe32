package counters_test

import (
	"testing"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
)

func TestMergeAddsCountsButKeepsTheHighestPeak(t *testing.T) {
	peak, users := counters.PeakPhysicalMemory.Of(ids.Map), counters.Key{Group: "Mine", Name: "NOT_A_MAX"}
	total := counters.Set{}
	for _, n := range []int64{5, 7, -2} {
		task := counters.Set{}
		for _, key := range []counters.Key{counters.MapInputRecords, users, peak} {
			task.Add(key, n)
		}
		total.Merge(task)
	}
	for key, want := range map[counters.Key]int64{counters.MapInputRecords: 10, users: 10, peak: 7} {
		if got := total.Get(key); got != want {
			t.Errorf("%v = %d, want %d", key, got, want)
		}
	}
}

func TestFindTakesIDsAndPrintedNames(t *testing.T) {
	s := counters.Set{}
	s.Add(counters.ShuffledMaps, 2)
	s.Add(counters.Launched.Of(ids.Reduce), 3)
	for names, want := range map[[2]string]int64{
		{"org.apache.hadoop.mapreduce.TaskCounter", "SHUFFLED_MAPS"}: 2,
		{"Map-Reduce Framework", "Shuffled Maps"}:                    2,
		{"Job Counters", "Launched reduce tasks"}:                    3,
		{"Job Counters", "TOTAL_LAUNCHED_REDUCES"}:                   3,
		{"Job Counters", "Shuffled Maps"}:                            0,
	} {
		if got, _ := s.Lookup(names[0], names[1]); got != want {
			t.Errorf("%q = %d, want %d", names, got, want)
		}
	}
}

func TestLayoutIsHadoops(t *testing.T) {
	s := counters.Set{"Mine": {"b": -1, "a\n\t\tforged": 9}}
	for i, key := range []counters.Key{
		counters.BadID, counters.OutputBytes, counters.InputBytes, counters.CombineInputRecords, counters.MapInputRecords,
		counters.Launched.Of(ids.Map), counters.FileBytesRead,
	} {
		s.Add(key, int64(i))
	}
	want := "Counters: 9\n" +
		"\tFile System Counters\n\t\tFILE: Number of bytes read=6\n" +
		"\tJob Counters \n\t\tLaunched map tasks=5\n" +
		"\tMap-Reduce Framework\n\t\tMap input records=4\n\t\tCombine input records=3\n" +
		"\tMine\n\t\t" + `"a\n\t\tforged"=9` + "\n\t\tb=-1\n" +
		"\tShuffle Errors\n\t\tBAD_ID=0\n" +
		"\tFile Input Format Counters \n\t\tBytes Read=2\n" +
		"\tFile Output Format Counters \n\t\tBytes Written=1\n"
	if got := s.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
