package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/storage"
)

// Records is the records of one split.
type Records interface {
	// Next lends a record until the next call. Its key is its offset in the file.
	Next() (offset int64, record []byte, ok bool)
	Err() error
}

// Layout says how a file's bytes make records. The zero value is lines.
type Layout struct {
	RecordLength int    // above 0 for fixed-length records
	Delimiter    string // ends a line; if empty, LF, CRLF and CR do
	SkipLength   int64  // lines this long or longer, with their endings, are skipped; 0 for none
	MaxRecord    int    // a longer record fails the task
}

// BadInputError is a fault in the input, which no retry can mend.
type BadInputError struct {
	Path   string
	Offset int64
	Reason string
}

func (e *BadInputError) Error() string {
	return fmt.Sprintf("%s, offset %d: %s", e.Path, e.Offset, e.Reason)
}

// Input is an open split.
type Input struct {
	Records
	// OnRead, if set, hears of each read from storage, with the share of the split read so far.
	OnRead func(done float64)
	// Fetched counts the bytes read from storage, Skipped the lines over Layout.SkipLength.
	Fetched, Skipped int64

	split   Split
	file    storage.File
	closers []io.Closer
}

// Open starts reading a split.
func Open(store storage.Store, split Split, layout Layout) (*Input, error) {
	in := &Input{split: split}
	if split.Path == "" {
		in.Records = &rows{in: in, next: split.Start}
		return in, nil
	}
	codec, err := compress.Of(split.Path)
	if err != nil {
		return nil, err
	}
	if in.file, err = store.Open(split.Path); err != nil {
		return nil, err
	}
	in.closers = append(in.closers, in.file)
	if in.Records, err = in.records(codec, layout); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Input) records(codec *compress.Codec, layout Layout) (Records, error) {
	split := in.split
	w := &window{path: split.Path, limit: split.Start + split.Length}
	var err error
	if layout.RecordLength > 0 {
		length := int64(layout.RecordLength)
		w.base = (split.Start + length - 1) / length * length
	} else if w.base, err = scanStart(in, split.Start, []byte(layout.Delimiter)); err != nil {
		return nil, err
	}
	w.src = io.NewSectionReader(in, w.base, max(split.FileSize-w.base, 0))
	if codec != nil && split.FileSize > 0 {
		expanded, err := codec.NewReader(bufio.NewReaderSize(w.src, readSize))
		if err != nil {
			return nil, &BadInputError{split.Path, 0, fmt.Sprintf("not %s data, though its name says so: %v", codec.Name, err)}
		}
		w.src, w.codec, in.closers = expanded, codec.Name, append(in.closers, expanded)
		if split.Length >= split.FileSize {
			w.limit = math.MaxInt64
		}
	}
	if layout.RecordLength > 0 {
		return newFixed(w, layout)
	}
	return newLines(w, split.Start, layout, &in.Skipped)
}

// storageError is a failure to read, as opposed to a fault in what was read.
type storageError struct{ error }

func (e storageError) Unwrap() error { return e.error }

// ReadAt reads the split's file, which must still be as long as it was.
func (in *Input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.file.ReadAt(p, offset)
	in.Fetched += int64(n)
	in.report(in.Fetched)
	switch {
	case n == len(p):
		return n, nil
	case errors.Is(err, io.EOF):
		err = &BadInputError{in.split.Path, offset + int64(n),
			fmt.Sprintf("the file ends here, but had %d bytes when the job started; run it again once the input has stopped changing", in.split.FileSize)}
	}
	return n, storageError{err}
}

func (in *Input) report(done int64) {
	if in.OnRead != nil {
		in.OnRead(min(float64(done)/float64(max(in.split.Length, 1)), 1))
	}
}

// Close releases the split's file.
func (in *Input) Close() {
	for _, closer := range in.closers {
		_ = closer.Close() // only read
	}
}

// rows has an empty record for each row number.
type rows struct {
	in   *Input
	next int64
}

func (r *rows) Err() error { return nil }

func (r *rows) Next() (row int64, record []byte, ok bool) {
	done := r.next - r.in.split.Start
	if done%4096 == 0 {
		r.in.report(done)
	}
	r.next++
	return r.next - 1, nil, done < r.in.split.Length
}
