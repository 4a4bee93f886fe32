package sortbuf

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/record/merge"
	"github.com/rackfold/rackfold/internal/record/run"
)

// startSpill hands the open batch to the background, once the spill before it has ended.
func (c *Collector) startSpill() {
	if c.open.records == 0 {
		return
	}
	c.awaitSpill()
	if c.err != nil {
		return
	}
	full, done := c.open, make(chan struct{})
	_, c.spilling = c.used()
	c.done = done
	c.openBatch()
	go func() {
		defer close(done)
		sorted := c.memory.index(full)
		if c.options.Drain != nil {
			c.spillErr = c.options.Drain(sorted.partition(0))
			return
		}
		size := func(partition int) int64 { return int64(sorted.count(partition)) }
		c.spillErr = c.addSpill(c.combining(c.options.Combine, size, func(partition int, w *run.Writer, combine run.Combiner) error {
			return w.Copy(sorted.partition(partition), combine, &c.stats.Tally)
		}))
	}()
}

func (c *Collector) awaitSpill() {
	if c.done != nil {
		start := time.Now()
		<-c.done
		c.done, c.spilling, c.err, c.stalled = nil, 0, c.spillErr, c.stalled+time.Since(start)
	}
}

// Settle waits for the background spill. It returns how long all such waits have taken, and whether Finish
// will have spills to merge.
func (c *Collector) Settle() (stalled time.Duration, merges bool) {
	c.awaitSpill()
	return c.stalled, len(c.spills) > 0
}

// spillAlone writes a record that is larger than the ring, after those that came before it.
func (c *Collector) spillAlone(partition int, key, value []byte) error {
	c.startSpill()
	if c.awaitSpill(); c.err != nil {
		return c.err
	}
	record := &run.Record{Key: key, Value: value, Code: run.CodeAfter(key, 0)}
	if c.options.Drain != nil {
		c.err = c.options.Drain(&lone{record})
		return c.err
	}
	c.stats.Spilled++
	c.err = c.addSpill(func(p int, w *run.Writer) error {
		if p == partition {
			w.Append(record)
		}
		return nil
	})
	return c.err
}

// lone is a Source of one record.
type lone struct{ record *run.Record }

func (l *lone) Err() error { return nil }

func (l *lone) Next() (record *run.Record) {
	record, l.record = l.record, nil
	return record
}

// Flush drains what is left.
func (c *Collector) Flush() error {
	c.startSpill()
	c.awaitSpill()
	return c.err
}

func (c *Collector) addSpill(fill run.Fill) error {
	spill, err := c.write(c.nextSpillPath(), fill)
	c.spills = append(c.spills, spill)
	return err
}

func (c *Collector) nextSpillPath() string {
	c.named++
	return filepath.Join(c.options.Dir, fmt.Sprintf("spill%d.out", c.named))
}

func (c *Collector) write(path string, fill run.Fill) (run.File, error) {
	file, err := run.WriteFile(path, c.options.Compression, c.options.Partitions, fill)
	if err == nil {
		c.stats.Wrote(file.Size())
	}
	return file, err
}

// Abandon waits until the ring is out of use. It may follow Finish.
func (c *Collector) Abandon() { c.awaitSpill() }

// Finish writes all that was collected to one file at path, and removes the spills. If the caller
// knows that no key was collected twice, distinct spares the combiner a pass that could change nothing.
func (c *Collector) Finish(path string, distinct bool) (run.File, Stats, error) {
	if c.awaitSpill(); c.err != nil {
		return run.File{}, c.stats, c.err
	}
	// The last batch counts as a spill, but is merged from memory.
	spills := len(c.spills) + min(c.open.records, 1)
	c.stats.Spills = int64(spills)
	combine := c.options.Combine
	if distinct || spills > 1 && spills < c.options.MinSpillsToCombine {
		combine = nil
	}
	if err := c.reduceSpills(); err != nil {
		return run.File{}, c.stats, err
	}
	last := c.memory.index(c.open)
	file, err := c.mergeSpills(path, c.spills, combine, last)
	return file, c.stats, err
}

// reduceSpills merges neighbours until the final merge can take the rest beside the last batch.
func (c *Collector) reduceSpills() error {
	limits := c.options.Merge
	for {
		costs := make([]merge.Cost, len(c.spills))
		for i, spill := range c.spills {
			costs[i] = merge.Cost{Bytes: spill.Size(), Footprint: spill.LargestBlock}
		}
		lo, hi := limits.NextPass(costs)
		if lo == hi {
			return nil
		}
		merged, err := c.mergeSpills(c.nextSpillPath(), c.spills[lo:hi], nil, nil)
		if err != nil {
			return err
		}
		c.spills = slices.Replace(c.spills, lo, hi, merged)
	}
}

// mergeSpills replaces spills, and the last batch unless it is nil, with one file.
func (c *Collector) mergeSpills(path string, spills []run.File, combine run.Combiner, last *indexed) (run.File, error) {
	if len(spills) > 0 {
		c.stats.Merges++
	}
	segments := make([]run.Segment, len(spills))
	size := func(partition int) (size int64) {
		for _, spill := range spills {
			size += spill.Index[partition].Raw
		}
		return size + int64(last.count(partition))*metadataSize
	}
	merged, err := c.write(path, c.combining(combine, size, func(partition int, w *run.Writer, combine run.Combiner) error {
		for i, spill := range spills {
			segments[i] = spill.Segment(partition)
		}
		if last == nil {
			return merge.Into(w, segments, combine, &c.stats.Tally)
		}
		return merge.Into(w, segments, combine, &c.stats.Tally, last.partition(partition))
	}))
	for _, spill := range spills {
		if err == nil {
			err = os.Remove(spill.Path)
		}
	}
	return merged, err
}
