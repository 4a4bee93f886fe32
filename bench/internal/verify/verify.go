// Package verify checks that the outputs of one job agree with its input and with each other.
package verify

import (
	"bytes"
	"fmt"

	"github.com/zeebo/xxh3"
)

// A digest stands for a multiset: it does not depend on the order of the items.
type digest struct{ count, sum uint64 }

func (d *digest) add(item []byte, times uint64) {
	d.count += times
	d.sum += times * xxh3.Hash(item)
}

func (d *digest) addLine(format string, args ...any) {
	d.add(append(fmt.Appendf(nil, format, args...), '\n'), 1)
}

func (d digest) String() string { return fmt.Sprintf("%d items with digest %016x", d.count, d.sum) }

// A summary is what is kept of an output once its files are gone.
type summary struct {
	side     string
	tally    digest
	records  digest
	sequence uint64 // depends on the records' order, but not on where the parts end
}

// A Checker judges every output made from one input.
type Checker struct {
	rules              Rules
	input              digest
	first, firstStable *summary
}

// Promises are what an engine guarantees beyond a job's rules.
type Promises struct {
	// Stable sorts keep equal keys in input order.
	Stable bool
	// SortedParts are each in key order, whatever the job, as MapReduce's are.
	SortedParts bool
}

// NewChecker reads the job's inputs once. Each is a file or a folder.
func NewChecker(rules Rules, inputs ...string) (*Checker, error) {
	c := &Checker{rules: rules}
	if err := rules.expect(&c.input, inputs); err != nil {
		return nil, err
	}
	return c, nil
}

// Check compares side's output folder with the input and with the outputs
// checked before. Stable sides of a sort must also agree on the order of equal keys.
func (c *Checker) Check(side, outputDir string, promises Promises) error {
	want := c.rules.order
	if promises.SortedParts {
		want = max(want, orderInEachPart)
	}
	got, err := c.summarize(side, outputDir, want)
	if err != nil {
		return err
	}
	if got.tally != c.input {
		return fmt.Errorf("the output accounts for %v, but the input has %v", got.tally, c.input)
	}
	if c.first == nil {
		c.first = got
	}
	if got.records != c.first.records {
		return fmt.Errorf("the output has %v, but %s wrote %v", got.records, c.first.side, c.first.records)
	}
	if !promises.Stable || want != totalOrder {
		return nil
	}
	if c.firstStable == nil {
		c.firstStable = got
	}
	if got.sequence != c.firstStable.sequence {
		return fmt.Errorf("equal keys are not in the order that %s gave them", c.firstStable.side)
	}
	return nil
}

func (c *Checker) summarize(side, dir string, want order) (*summary, error) {
	s := &summary{side: side}
	var previous []byte
	check := func([]byte, bool) error { return nil }
	if c.rules.newOutputCheck != nil {
		check = c.rules.newOutputCheck()
	}
	err := c.rules.format.scan(dir, func(record []byte, startsPart bool) error {
		key := c.rules.format.key(record)
		mustFollow := want == totalOrder || want == orderInEachPart && !startsPart
		if mustFollow && bytes.Compare(previous, key) > 0 {
			return fmt.Errorf("key %q is out of order after %q", key, previous)
		}
		if err := check(record, startsPart); err != nil {
			return err
		}
		previous = append(previous[:0], key...)
		s.records.add(record, 1)
		s.sequence = xxh3.HashSeed(record, s.sequence)
		return c.rules.tallyOutput(&s.tally, record)
	})
	return s, err
}
