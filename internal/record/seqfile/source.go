package seqfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
)

const readSize = 64 << 10

// Error is a fault in a file's content, as opposed to a failure to read it.
type Error struct {
	Offset int64
	Reason string
	// TooLarge is set if a higher limit on records would mend it.
	TooLarge bool
}

func (e *Error) Error() string { return fmt.Sprintf("offset %d: %s", e.Offset, e.Reason) }

// source reads a file's fields. Its first failure sticks, and from then on it gives empty fields.
type source struct {
	file       io.ReaderAt
	size, next int64 // next is the offset that in has been filled to
	in         *bufio.Reader
	buf        []byte
	at         int64 // the start of the header, record or block being read
	err        error
}

// Read fills in. It notes a failure of the storage before a decoder can disguise it.
func (s *source) Read(p []byte) (int, error) {
	if s.next >= s.size {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), s.size-s.next)]
	n, err := s.file.ReadAt(p, s.next)
	if s.next += int64(n); n == len(p) {
		return n, nil
	}
	s.fail(err)
	return n, err
}

func (s *source) offset() int64 { return s.next - int64(s.in.Buffered()) }

func (s *source) left() int64 { return s.size - s.offset() }

func (s *source) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *source) refuse(reason string, args ...any) {
	s.fail(&Error{Offset: s.at, Reason: fmt.Sprintf(reason, args...)})
}

func (s *source) corrupt(reason string, args ...any) {
	s.refuse("the SequenceFile is cut off or corrupt: "+reason, args...)
}

func (s *source) check(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		s.corrupt("%v", err)
	}
}

// take lends the next n bytes until the next call. The caller bounds n.
func (s *source) take(n int64) []byte {
	if s.err != nil {
		return nil
	}
	s.buf = slices.Grow(s.buf[:0], int(n))[:n]
	_, err := io.ReadFull(s.in, s.buf)
	if s.check(err); s.err != nil {
		return nil
	}
	return s.buf
}

// length reads a length of four bytes.
func (s *source) length() int64 {
	field := s.take(4)
	if s.err != nil {
		return 0
	}
	return s.within(int64(int32(binary.BigEndian.Uint32(field))), s.left())
}

// vlength reads a length of variable size.
func (s *source) vlength() int64 { return s.within(s.vlong(s.in), s.left()) }

func (s *source) vlong(from io.ByteReader) int64 {
	n, err := writable.ReadVLong(from)
	s.check(err)
	return n
}

func (s *source) within(length, left int64) int64 {
	if length < 0 || length > left {
		s.corrupt("a length of %d, where %d bytes are left", length, left)
	}
	if s.err != nil {
		return 0
	}
	return length
}

// seekSync goes to the first sync that starts in [from, to), and is false if there is none.
func (s *source) seekSync(sync []byte, from, to int64) bool {
	s.next = from
	s.in.Reset(s)
	for s.offset() < to && s.err == nil {
		ahead, err := s.in.Peek(s.in.Size())
		if i := bytes.Index(ahead, sync); i >= 0 {
			_, _ = s.in.Discard(i) // it is in the buffer
			return s.offset() < to
		}
		if err != nil {
			break
		}
		_, _ = s.in.Discard(len(ahead) - len(sync) + 1)
	}
	return false
}
