package fsshell

import (
	"bufio"
	"cmp"

	"github.com/rackfold/rackfold/internal/record/format"
)

// maxPrintedRecord bounds the memory that a corrupt length can claim.
const maxPrintedRecord = 256 << 20

// printSequence writes each record as its key, a tab and its value.
func (c *call) printSequence(it item) error {
	in, err := format.Open(it.store, format.Split{Path: it.Path, Length: it.Size, FileSize: it.Size}, format.Layout{Kind: format.Sequence, MaxRecord: maxPrintedRecord})
	if err != nil {
		return err
	}
	defer in.Close()
	records, err := in.Writables()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(c.Out)
	for _, key, value, ok := records.Next(); ok && err == nil; _, key, value, ok = records.Next() {
		line := append(records.Keys.AppendText(out.AvailableBuffer(), key), '\t')
		_, err = out.Write(append(records.Values.AppendText(line, value), '\n'))
	}
	return cmp.Or(out.Flush(), records.Err())
}
