package format

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

const (
	// readSize leaves what was read in the CPU's cache until it is scanned.
	readSize = 128 << 10
	// Past its split, a reader only finishes one record.
	overrunReadSize = 4 << 10
)

var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// window is a buffer that slides over a stream.
type window struct {
	buf   []byte
	pos   int   // buf[pos:] is unread
	base  int64 // the offset of buf[0]
	limit int64 // where the split ends
	eof   bool
	err   error

	src    io.Reader
	path   string
	codec  string
	pooled *[readSize]byte
	// rescale is set for a part of a compressed file. It gives limit, or an estimate from the bytes so far.
	rescale func(produced int64) int64
}

func (w *window) Err() error { return w.err }

func (w *window) offset() int64 { return w.base + int64(w.pos) }

func (w *window) refuse(offset int64, reason string, args ...any) {
	w.err = &BadInputError{w.path, offset, fmt.Sprintf(reason, args...)}
}

// fill moves the unread bytes to the front, and reads more. The buffer grows up to maxSize, which must
// be more than is unread.
func (w *window) fill(maxSize int) {
	unread := w.buf[w.pos:]
	w.base, w.pos = w.offset(), 0
	if w.pooled == nil {
		w.pooled = readBuffers.Get().(*[readSize]byte)
	}
	switch {
	case len(unread) <= readSize/2:
		w.buf = w.pooled[:0] // which also lets go of a long record's buffer
	case len(unread) == cap(w.buf):
		w.buf = make([]byte, 0, min(4*cap(w.buf), maxSize))
	}
	if len(unread) < len(w.buf) || len(w.buf) == 0 {
		w.buf = append(w.buf[:0], unread...)
	}
	inSplit := w.limit - w.base - int64(len(w.buf))
	want := min(int64(cap(w.buf)-len(w.buf)), readSize, max(inSplit, int64(len(w.buf)), overrunReadSize))
	space := w.buf[len(w.buf):][:want]
	// io.ReadFull would blur a stream's end with a decoder's report that the stream was cut off.
	for len(space) > 0 && !w.eof && w.err == nil {
		n, err := w.src.Read(space)
		w.buf, space = w.buf[:len(w.buf)+n], space[n:]
		w.noteRead(err)
	}
	if w.rescale != nil {
		w.limit = w.rescale(w.base + int64(len(w.buf)))
	}
}

func (w *window) noteRead(err error) {
	switch {
	case err == nil:
	case err == io.EOF: //nolint:errorlint // wrapped, it is a failure and not the end
		w.eof = true
	case errors.As(err, new(storageError)):
		w.err = err
	default:
		w.refuse(w.base+int64(len(w.buf)), "the %s data is cut off or corrupt: %v", w.codec, err)
	}
}

// finish gives the buffer back, once the last record is no longer on loan.
func (w *window) finish() (offset int64, record []byte, ok bool) {
	if w.pooled != nil {
		readBuffers.Put(w.pooled)
	}
	w.pooled, w.buf, w.pos, w.limit, w.eof = nil, nil, 0, -1, true
	return 0, nil, false
}
