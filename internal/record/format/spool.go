package format

import (
	"os"
)

// Spool holds byte strings that are to be read many times: in memory while they fit, and then in a file.
type Spool struct {
	MaxBytes int
	Dir      string

	data   []byte
	ends   []int
	file   *os.File
	writer *StoredWriter
	sealed bool
}

// Reset empties the spool, and frees its file.
func (s *Spool) Reset() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted
		s.file, s.writer, s.sealed = nil, nil, false
	}
	s.data, s.ends = s.data[:0], s.ends[:0]
}

// Empty reports whether nothing was added since the last Reset.
func (s *Spool) Empty() bool { return len(s.ends) == 0 }

// Add copies item. After Each, it must wait for a Reset.
func (s *Spool) Add(item []byte) (err error) {
	if s.file == nil {
		if s.Empty() || len(s.data)+len(item)+8*len(s.ends) <= s.MaxBytes {
			s.data = append(s.data, item...)
			s.ends = append(s.ends, len(s.data))
			return nil
		}
		if s.file, err = os.CreateTemp(s.Dir, "spool-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // else it goes with its folder
		s.writer = NewStoredWriter(s.file)
	}
	return s.writer.Add(nil, item)
}

// Each lends the items to visit, in order, for as long as it returns true.
func (s *Spool) Each(visit func(item []byte) bool) error {
	start := 0
	for _, end := range s.ends {
		if !visit(s.data[start:end]) {
			return nil
		}
		start = end
	}
	if s.file == nil {
		return nil
	}
	if !s.sealed {
		if err := s.writer.Flush(); err != nil {
			return err
		}
		s.sealed = true
	}
	records, err := ReadStored(s.file, Split{Path: s.file.Name(), Length: s.writer.Size, FileSize: s.writer.Size})
	if err != nil {
		return err
	}
	for _, record, ok := records.Next(); ok; _, record, ok = records.Next() {
		if _, item := CutStored(record); !visit(item) {
			break
		}
	}
	return records.Err()
}
