package format

import (
	"cmp"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
)

// Writables is a SequenceFile's records, as checked payloads.
type Writables struct {
	Keys, Values writable.Type
	in           *Input
	err          error
}

// Writables refuses a SequenceFile of classes that we do not know. An empty file has Null ones.
func (in *Input) Writables() (*Writables, error) {
	if in.Sequence == nil {
		return &Writables{Keys: writable.Null, Values: writable.Null, in: in}, nil
	}
	keys, keyErr := writable.TypeOf(in.Sequence.KeyClass)
	values, valueErr := writable.TypeOf(in.Sequence.ValueClass)
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return nil, &BadInputError{in.split.Path, 0, err.Error()}
	}
	return &Writables{Keys: keys, Values: values, in: in}, nil
}

// Next lends a record until the next call.
func (w *Writables) Next() (offset int64, key, value []byte, ok bool) {
	if w.in.Sequence == nil || w.err != nil {
		return 0, nil, nil, false
	}
	if offset, key, value, ok = w.in.Sequence.Next(); !ok {
		return 0, nil, nil, false
	}
	key, keyErr := w.Keys.Payload(key)
	value, valueErr := w.Values.Payload(value)
	if err := cmp.Or(keyErr, valueErr); err != nil {
		w.err = &BadInputError{w.in.split.Path, offset, "the record is corrupt: " + err.Error()}
	}
	return offset, key, value, w.err == nil
}

// Err returns the failure that ended the records early.
func (w *Writables) Err() error { return cmp.Or(w.err, w.in.Err()) }
