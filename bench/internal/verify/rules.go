package verify

import (
	"bytes"
	"fmt"
	"strconv"
)

// Rules say what a kind of job must do to its input.
type Rules struct {
	format format
	// totalOrder demands keys in order across the parts, and not only within each.
	totalOrder bool
	// tallyInput and tallyOutput must reach the same digest over a job's input and its output.
	tallyInput, tallyOutput func(d *digest, record []byte) error
}

var (
	// TextSort orders lines by the bytes before the first tab.
	TextSort = Rules{format: textFormat, totalOrder: true, tallyInput: tallyRecord, tallyOutput: tallyRecord}
	// TeraSort orders 100-byte records by their first 10 bytes.
	TeraSort = Rules{format: teraFormat, totalOrder: true, tallyInput: tallyRecord, tallyOutput: tallyRecord}
	// WordCount turns words separated by single spaces into word<TAB>count.
	WordCount = Rules{format: textFormat, tallyInput: tallyWords, tallyOutput: tallyCount}
)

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
