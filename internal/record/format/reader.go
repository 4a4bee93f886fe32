package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"

	"github.com/rackfold/rackfold/internal/pulse"
	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/record/seqfile"
	"github.com/rackfold/rackfold/internal/storage"
)

// Records is the records of one split.
type Records interface {
	// Next lends a record until the next call. Its key is its offset in the file.
	Next() (offset int64, record []byte, ok bool)
	Err() error
}

// Kind is a family of files.
type Kind uint8

// Streams and Sections have no Records. The user's code reads them: whole, or by offsets.
const (
	Lines Kind = iota
	Fixed
	CSV
	Stored
	Streams
	Sections
	Sequence // Hadoop's SequenceFiles, whose pairs come from Input.Sequence
)

// Layout says how a file's bytes make records. The zero value is lines.
type Layout struct {
	Kind         Kind
	RecordLength int    // of Fixed records
	Delimiter    string // ends a line; if empty, LF, CRLF and CR do
	SkipLength   int64  // lines this long or longer, with their endings, are skipped; 0 for none
	MaxRecord    int    // a longer record fails the task
	// RefuseCompressed fails on lines that start as a compressed file does. Hadoop passes them on.
	RefuseCompressed bool

	Dialect
	Columns  []string // those wanted of a CSV file
	MaxField int64    // a longer quoted field fails the task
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
	Table  *Table    // of CSV
	Stream io.Reader // of Streams, decompressed
	// Sequence is set for that Kind, unless the file has no bytes.
	Sequence *seqfile.Reader
	// OnRead, if set, hears of each read from storage, with the share of the split read so far.
	OnRead func(done float64)
	// Fetched counts the bytes read from storage, Skipped the lines over Layout.SkipLength.
	Fetched atomic.Int64
	Skipped int64

	split     Split
	maxRecord int
	codec     *compress.Codec
	file      storage.File
	closers   []io.Closer
}

// Open starts reading a split.
func Open(store storage.Store, split Split, layout Layout) (*Input, error) {
	in := &Input{split: split, maxRecord: layout.MaxRecord}
	if split.Path == "" {
		in.Records = &rows{in: in, next: split.Start}
		return in, nil
	}
	in.codec, _ = compress.Of(split.Path) // Wholes has refused what we cannot read
	var err error
	if in.file, err = store.Open(split.Path); err != nil {
		return nil, err
	}
	in.closers = append(in.closers, in.file)
	if err := in.start(layout); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Input) start(layout Layout) (err error) {
	var w *window
	switch layout.Kind {
	case Lines:
		in.Records, err = in.openLines(in.split, layout, &in.Skipped)
	case CSV:
		layout.Delimiter = ""
		if in.Table, err = in.readHeader(layout); err == nil {
			layout.Dialect = in.Table.Dialect
			in.Records, err = in.openLines(in.split, layout, &in.Skipped)
		}
	case Fixed:
		length := int64(layout.RecordLength)
		if w, err = in.openWindow(in.split, (in.split.Start+length-1)/length*length); err == nil {
			in.Records, err = newFixed(w, layout)
		}
	case Stored:
		in.Records, err = ReadStored(in, in.split)
	case Streams:
		if w, err = in.openWindow(in.split, 0); err == nil {
			in.Stream = &stream{w}
		}
	case Sequence:
		err = in.openSequence()
	case Sections:
	}
	return err
}

func (in *Input) openLines(split Split, layout Layout, skipped *int64) (*lines, error) {
	if in.codec != nil && splittable(in.codec, layout.Kind) && split.Length < split.FileSize {
		return in.openBzip2Lines(split, layout, skipped)
	}
	base, err := scanStart(in, split.Start, []byte(layout.Delimiter))
	var quotes *quoteState
	if layout.Kind == CSV && !layout.NoQuotes {
		quotes = &quoteState{separator: layout.Separator, maxField: layout.MaxField}
		if split.Start <= int64(len(byteOrderMark)) {
			base = 0
		} else {
			quotes, err = quotesAt(in, split.Start, *quotes)
		}
	}
	if err != nil {
		return nil, err
	}
	w, err := in.openWindow(split, base)
	if err != nil {
		return nil, err
	}
	return newLines(w, split.Start, layout, quotes, skipped)
}

// openWindow starts reading at base, which is 0 in a compressed file.
func (in *Input) openWindow(split Split, base int64) (*window, error) {
	raw := io.NewSectionReader(in, base, max(split.FileSize-base, 0))
	w := &window{path: split.Path, base: base, limit: split.End(), src: raw}
	if in.codec == nil || split.FileSize == 0 {
		return w, nil
	}
	buffered := bufio.NewReaderSize(raw, int(min(split.FileSize, readSize)))
	expanded, err := in.codec.NewReader(buffered)
	switch {
	case errors.As(err, new(storageError)):
		return nil, err
	case errors.Is(err, compress.ErrFramed):
		return nil, &BadInputError{split.Path, 0, err.Error()}
	case err != nil:
		return nil, &BadInputError{split.Path, 0, fmt.Sprintf("not %s data, though its name says so: %v", in.codec.Name, err)}
	}
	w.src, w.codec, w.limit, in.closers = expanded, in.codec.Name, math.MaxInt64, append(in.closers, expanded)
	if split.Length < split.FileSize {
		w.rescale = func(produced int64) int64 {
			read, _ := raw.Seek(0, io.SeekCurrent)
			return int64(float64(produced) * float64(split.Length) / float64(max(read-int64(buffered.Buffered()), 1)))
		}
	}
	return w, nil
}

// stream names the file and the offset in a decoder's failure.
type stream struct{ *window }

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.src.Read(p)
	s.base += int64(n)
	if s.noteRead(err); s.err != nil {
		return n, s.err
	}
	return n, err
}

// ReadAll returns all of Stream, as one record.
func (in *Input) ReadAll(maxRecord int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(in.Stream, int64(maxRecord)+1))
	if len(content) > maxRecord {
		return nil, &BadInputError{in.split.Path, 0, "as one record, the file is " + TooLarge(maxRecord)}
	}
	return content, err
}

// Err returns the failure that ended the records or the stream early.
func (in *Input) Err() error {
	if s, ok := in.Stream.(*stream); ok {
		return s.err
	}
	if in.Sequence != nil {
		return in.sequenceError(in.Sequence.Err())
	}
	if in.Records == nil {
		return nil
	}
	return in.Records.Err()
}

// storageError is a failure to read, as opposed to a fault in what was read.
type storageError struct{ error }

func (e storageError) Unwrap() error { return e.error }

// ReadAt reads the split's file, which must still be as long as it was.
func (in *Input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.file.ReadAt(p, offset)
	in.report(in.Fetched.Add(int64(n)))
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
	if pulse.Beat(); in.OnRead != nil {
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
