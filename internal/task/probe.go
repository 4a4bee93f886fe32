package task

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/wire"
)

// maxProbedBytes bounds the part of a record that is sent back.
const maxProbedBytes = 64 << 10

// admit counts the next record of a map that is being probed, and reports whether its mapper gets it.
func (a *Attempt) admit(offset int64, record ...[]byte) bool {
	number := a.probed.Records
	if a.probed.Records++; number == a.Probe.Show {
		text := bytes.Join(record, []byte("\t"))
		a.probed.File, a.probed.Offset, a.probed.Size = a.Split.Path, offset, len(text)
		a.probed.Text = slices.Clip(text[:min(len(text), maxProbedBytes)])
	}
	return number >= a.Probe.From && number < a.Probe.To
}

// probe narrows a split to the wanted records. One that the user's code reads counts as a single record,
// and probe is false if that is not wanted.
func (a *Attempt) probe(in *format.Input) bool {
	switch {
	case a.Probe == nil:
	case in.Records != nil:
		in.Records = probedRecords{in.Records, a}
	case in.Sequence != nil:
		in.Sequence.Admit = func(offset int64, key, value []byte) bool { return a.admit(offset, key, value) }
	default:
		return a.admit(a.Split.Start, fmt.Appendf(nil, "the whole of %s", a.Split))
	}
	return true
}

type probedRecords struct {
	format.Records
	attempt *Attempt
}

func (p probedRecords) Next() (offset int64, record []byte, ok bool) {
	for {
		if offset, record, ok = p.Records.Next(); !ok || p.attempt.admit(offset, record) {
			return offset, record, ok
		}
	}
}

func (a *Attempt) probeResult() *wire.Probed {
	if a.Probe == nil {
		return nil
	}
	return &a.probed
}
