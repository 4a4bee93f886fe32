package sortbuf

import "github.com/rackfold/rackfold/internal/record/run"

const (
	// A combiner is idle on a partition if it keeps over idlePercent of at least minTrial records.
	idlePercent = 98
	minTrial    = 10_000
)

// combining fills one file. Once the combiner has been idle on a partition, those of about its size go
// without; a larger one may hold a hot key.
func (c *Collector) combining(combine run.Combiner, size func(partition int) int64, fill func(int, *run.Writer, run.Combiner) error) run.Fill {
	var idleUpTo int64
	return func(partition int, w *run.Writer) error {
		if combine == nil || size(partition) < idleUpTo {
			return fill(partition, w, nil)
		}
		before := c.stats.Tally
		err := fill(partition, w, combine)
		in, out := c.stats.CombineIn-before.CombineIn, c.stats.CombineOut-before.CombineOut
		if c.options.Hashed && in >= minTrial && out*100 > in*idlePercent {
			idleUpTo = size(partition) * 9 / 8
		}
		return err
	}
}
