package format

import (
	"errors"

	"github.com/rackfold/rackfold/internal/record/seqfile"
)

func (in *Input) openSequence() (err error) {
	if in.split.FileSize > 0 {
		in.Sequence, err = seqfile.NewReader(in, in.split.FileSize, in.split.Start, in.split.End(), in.maxRecord)
	}
	return in.sequenceError(err)
}

// sequenceError adds the file's name to a fault in its content.
func (in *Input) sequenceError(err error) error {
	fault, ok := errors.AsType[*seqfile.Error](err)
	if !ok {
		return err
	}
	bad := &BadInputError{in.split.Path, fault.Offset, fault.Reason}
	if fault.TooLarge {
		bad.Reason += ": " + TooLarge(in.maxRecord)
	}
	return bad
}
