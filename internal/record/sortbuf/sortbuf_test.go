package sortbuf_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/merge"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/record/sortbuf"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

func start(t *testing.T, ringBytes, maxRecords int, change func(*sortbuf.Options)) (*sortbuf.Collector, sortbuf.Options) {
	t.Helper()
	var memory sortbuf.Memory
	if err := memory.Reserve(ringBytes, maxRecords); err != nil {
		t.Fatal(err)
	}
	options := sortbuf.Options{Dir: t.TempDir(), Partitions: 1, SpillPercent: 0.8, Merge: merge.Limits{FanIn: 10, Memory: 1 << 30}, MinSpillsToCombine: 3}
	change(&options)
	c := sortbuf.NewCollector(&memory, options)
	t.Cleanup(func() { c.Abandon(); memory.Release() })
	return c, options
}

func collect(t *testing.T, c *sortbuf.Collector, partition int, pairs ...records.Pair) {
	t.Helper()
	for _, pair := range pairs {
		if err := c.Collect(partition, []byte(pair.Key), []byte(pair.Value)); err != nil {
			t.Fatal(err)
		}
	}
}

func finish(t *testing.T, c *sortbuf.Collector, dir string) (run.File, sortbuf.Stats) {
	t.Helper()
	file, stats, err := c.Finish(filepath.Join(dir, "file.out"), false)
	if left, _ := os.ReadDir(dir); err != nil || len(left) != 1 {
		t.Fatalf("error %v, with files %v", err, left)
	}
	return file, stats
}

func TestOutputIsAStableSortOfEachPartition(t *testing.T) {
	records.Seeds(t, 150, func(t *testing.T, random *rand.Rand) {
		ring, n := 100+random.IntN(3000), random.IntN(400)
		if random.IntN(2) == 0 {
			ring, n = 1<<(16+random.IntN(8)), random.IntN(20_000)
		}
		c, options := start(t, ring, 1+ring/(8+random.IntN(100)), func(o *sortbuf.Options) {
			o.Partitions, o.Merge.FanIn, o.Compression = 1+random.IntN(4), 2+random.IntN(8), run.Compression(random.IntN(2))
			o.SpillPercent = []float64{0.3, 0.8, 1}[random.IntN(3)]
			if random.IntN(3) == 0 {
				o.Combine, o.MinSpillsToCombine = records.Joiner("", ""), 0
			}
		})
		want := make([][]records.Pair, options.Partitions)
		for _, pair := range records.Random(random, n) {
			p := random.IntN(options.Partitions)
			want[p] = append(want[p], pair)
			collect(t, c, p, pair)
		}
		file, _ := finish(t, c, options.Dir)
		for p := range want {
			if want[p] = records.Sorted(want[p]); options.Combine != nil {
				want[p] = records.Joined(want[p])
			}
			records.Equal(t, records.Read(t, file.Segment(p)), want[p])
		}
	})
}

func TestKeysThatArePrefixesOfEachOther(t *testing.T) {
	c, options := start(t, 8<<20, 1<<16, func(*sortbuf.Options) {})
	var pairs []records.Pair
	for n := 1500; n >= 0; n-- {
		pairs = append(pairs, records.Pair{Key: strings.Repeat("a", n), Value: "1"}, records.Pair{Key: strings.Repeat("a", n), Value: "2"})
	}
	collect(t, c, 0, pairs...)
	file, _ := finish(t, c, options.Dir)
	records.Equal(t, records.Read(t, file.Segment(0)), records.Sorted(pairs))
}

// hundredBytes takes 100 bytes of the ring, with its metadata.
func hundredBytes(i int) records.Pair { return records.Pair{Key: "k", Value: fmt.Sprintf("%087d", i)} }

func TestMapperFillsTheRestDuringASpill(t *testing.T) {
	entered, release := make(chan int64, 10), make(chan struct{})
	c, options := start(t, 10_000, 1000, func(o *sortbuf.Options) {
		o.Combine = func(in *run.Groups, out *run.Writer) error {
			err := records.Joiner("", "")(in, out)
			entered <- in.Records
			<-release
			return err
		}
	})
	// If a spill held the mapper up, this would never end.
	for i := range 100 {
		collect(t, c, 0, hundredBytes(i))
	}
	if spilled := <-entered; spilled != 80 {
		t.Errorf("the spill took %d records, want 80%% of the ring", spilled)
	}
	close(release)
	if _, stats := finish(t, c, options.Dir); stats.Spills != 2 {
		t.Errorf("got %+v", stats)
	}
}

func TestMergeCombinesFromMinSpills(t *testing.T) {
	for n, want := range map[int]string{2: "(x,x)", 4: "(x,x) x x", 6: "((x,x),(x,x),x,x)"} {
		c, options := start(t, 1000, 2, func(o *sortbuf.Options) { o.Combine = records.Joiner("(", ")") })
		for range n {
			collect(t, c, 0, records.Pair{Key: "k", Value: "x"})
		}
		file, stats := finish(t, c, options.Dir)
		var values []string
		for _, pair := range records.Read(t, file.Segment(0)) {
			values = append(values, pair.Value)
		}
		if got := strings.Join(values, " "); got != want || stats.Spills != int64(n/2) {
			t.Errorf("%d records gave %s in %d spills, want %s", n, got, stats.Spills, want)
		}
	}
}

func TestAFailedSpillFailsTheMap(t *testing.T) {
	c, _ := start(t, 1000, 100, func(o *sortbuf.Options) { o.Dir += "/missing" })
	var err error
	for i := 0; i < 100 && err == nil; i++ {
		err = c.Collect(0, nil, []byte(hundredBytes(i).Value))
	}
	if _, _, last := c.Finish(filepath.Join(t.TempDir(), "file.out"), false); !errors.Is(err, fs.ErrNotExist) || !errors.Is(last, fs.ErrNotExist) {
		t.Fatalf("got %v, then %v", err, last)
	}
}
