package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"github.com/rackfold/rackfold/internal/wire"
)

// narrow returns a stretch of records that fails, and from which neither end can be cut. All n together fail.
// Halving runs the mapper on about twice the input in all.
func narrow(n int64, fails func(from, to int64) bool) (from, to int64) {
	for to = n; to-from > 1; {
		switch middle := (from + to) / 2; {
		case fails(from, middle):
			to = middle
		case fails(middle, to):
			from = middle
		default: // it takes records of both halves
			to = middle + 1 + int64(sort.Search(int(to-middle-1), func(i int) bool { return fails(from, middle+1+int64(i)) }))
			return middle - 1 - int64(sort.Search(int(middle-from-1), func(i int) bool { return fails(middle-1-int64(i), to) })), to
		}
	}
	return from, to
}

// gist is the part of a failure that does not depend on what was printed before it.
func gist(failure *wire.Failure) string {
	return failure.Message[strings.LastIndexByte(failure.Message, '\n')+1:]
}

// Bisect finds the record that fails a map which has just met the given failure, and prints it.
func (m *Map) Bisect(whole *wire.Failure, out io.Writer) (err error) {
	runs := 0
	try := func(probe wire.Probe) (report wire.Report) {
		if runs++; err == nil {
			report, err = m.Run(&probe, nil)
		}
		return report
	}
	// With no record given to the mapper, nothing can stop the count.
	idle := try(wire.Probe{Show: -1})
	switch {
	case err != nil:
		return err
	case idle.Failure != nil:
		return fmt.Errorf("no record is to blame, since it fails even when the mapper gets none: %s", idle.Failure.Message)
	case idle.Probed == nil:
		return errors.New("the job's program cannot bisect; build it with this version of Rackfold")
	}
	from, to := narrow(idle.Probed.Records, func(from, to int64) bool { return try(wire.Probe{From: from, To: to, Show: -1}).Failure != nil })
	again := try(wire.Probe{From: from, To: to, Show: -1})
	if err != nil || again.Failure == nil {
		return cmp.Or(err, errors.New("the failure comes and goes, so no record can be blamed"))
	}
	show := func(number int64) string {
		record := cmp.Or(try(wire.Probe{Show: number}).Probed, &wire.Probed{})
		text := fmt.Sprintf("%q, offset %d", record.File, record.Offset)
		if record.File == "" {
			return fmt.Sprintf("row %d\n", record.Offset)
		} else if record.Size > len(record.Text) {
			text += fmt.Sprintf(", the start of %d bytes", record.Size)
		}
		return fmt.Sprintf("%s:\n%q\n", text, record.Text)
	}
	text := fmt.Sprintf("Record %d of %d fails by itself, as %d runs found. It is at ", to, idle.Probed.Records, runs)
	if to-from > 1 {
		text = fmt.Sprintf("No record fails by itself, but records %d to %d of %d do together, as %d runs found.\nThe first is at %sThe last is at ", from+1, to, idle.Probed.Records, runs, show(from))
	}
	if text += show(to - 1); gist(again.Failure) != gist(whole) {
		text += fmt.Sprintf("That failure is not worded as the whole map's, so there may be two faults: %s\n", again.Failure.Message)
	}
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}
