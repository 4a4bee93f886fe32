package verify

import (
	"bytes"
	"fmt"
	"strconv"
)

// An order is what a job demands of its output's keys.
type order int

const (
	anyOrder order = iota
	orderInEachPart
	totalOrder
)

// Rules say what a kind of job must do to its input.
type Rules struct {
	format format
	order  order
	// expect must reach the same digest from a job's inputs as tallyOutput does over its output.
	expect      func(d *digest, inputs []string) error
	tallyOutput tally
	// newOutputCheck, if set, makes a further check, which sees one output's records in turn.
	newOutputCheck func() func(record []byte, startsPart bool) error
}

// A tally adds what a record stands for to d.
type tally func(d *digest, record []byte) error

var (
	// TextSort orders lines by the bytes before the first tab.
	TextSort = tallied(textFormat, totalOrder, tallyRecord, tallyRecord)
	// Copy keeps every line.
	Copy = tallied(textFormat, anyOrder, tallyRecord, tallyRecord)
	// TeraSort orders 100-byte records by their first 10 bytes.
	TeraSort = tallied(teraFormat, totalOrder, tallyRecord, tallyRecord)
	// WordCount turns words separated by single spaces into word<TAB>count.
	WordCount = tallied(textFormat, orderInEachPart, tallyWords, tallyCount)
)

// tallied is for a job whose input can be accounted for one record at a time.
func tallied(f format, o order, tallyInput, tallyOutput tally) Rules {
	expect := func(d *digest, inputs []string) error {
		return f.scan(inputs[0], func(record []byte, _ bool) error { return tallyInput(d, record) })
	}
	return Rules{format: f, order: o, expect: expect, tallyOutput: tallyOutput}
}

// recomputed is for a query that answer does again, plainly and in memory, adding each line of the result.
func recomputed(answer func(d *digest, inputs []string) error) Rules {
	return Rules{format: textFormat, order: anyOrder, expect: answer, tallyOutput: tallyRecord}
}

func tallyRecord(d *digest, record []byte) error {
	d.add(record, 1)
	return nil
}

func tallyWords(d *digest, line []byte) error {
	for word := range bytes.SplitSeq(line[:len(line)-1], []byte{' '}) {
		d.add(word, 1)
	}
	return nil
}

func tallyCount(d *digest, line []byte) error {
	word, digits, _ := bytes.Cut(line[:len(line)-1], []byte{'\t'})
	count, err := strconv.ParseUint(string(digits), 10, 64)
	if err != nil {
		return fmt.Errorf("want word<TAB>count, got %q", line)
	}
	d.add(word, count)
	return nil
}
