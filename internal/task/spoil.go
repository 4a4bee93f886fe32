package task

import (
	"bytes"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/run"
)

// Relend ends the loan of old, by overwriting it, and returns a copy of data to lend next. Code that
// keeps what it borrowed then goes wrong at once, and not only when a buffer happens to be reused.
func Relend(old, data []byte) []byte {
	for i := range old {
		old[i] = '#'
	}
	return bytes.Clone(data)
}

type spoiledRecords struct {
	format.Records
	lent []byte
}

func (s *spoiledRecords) Next() (offset int64, record []byte, ok bool) {
	offset, record, ok = s.Records.Next()
	s.lent = Relend(s.lent, record)
	return offset, s.lent, ok
}

type spoiledSource struct {
	run.Source
	lent run.Record
}

func (s *spoiledSource) Next() *run.Record {
	next := s.Source.Next()
	if next == nil {
		Relend(s.lent.Value, nil)
		return nil
	}
	s.lent = run.Record{Key: next.Key, Value: Relend(s.lent.Value, next.Value), Code: next.Code}
	return &s.lent
}
