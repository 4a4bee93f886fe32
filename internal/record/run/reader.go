package run

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/rackfold/rackfold/internal/pulse"
)

// blockSlack is room for the record that closes a block.
const blockSlack = 4 << 10

// Reader is the Source of one segment. It yields no record before its block's checksum has passed.
type Reader struct {
	record  Record
	block   []byte // the current block's records
	at      int    // the next record in block
	segment Segment
	src     io.ReaderAt
	file    *os.File

	stored, raw []byte
	pooled      *[BlockSize + blockSlack]byte // stored starts as this, unless the segment is far smaller
	header      [headerSize]byte              // the next block's, which is read along with the one before
	consumed    int64
	checksum    uint32
	err         error
}

// SegmentError is a failure to read a segment.
type SegmentError struct {
	Segment Segment
	Err     error
}

func (e *SegmentError) Error() string {
	where := e.Segment.Path
	if where == "" {
		where = "memory"
	}
	return fmt.Sprintf("read sorted data at offset %d of %s: %v", e.Segment.Offset, where, e.Err)
}

func (e *SegmentError) Unwrap() error { return e.Err }

// Open starts reading the segment. The caller closes the Reader.
func (s Segment) Open() (*Reader, error) {
	if s.Path == "" {
		return &Reader{segment: s, src: bytes.NewReader(s.Data)}, nil
	}
	file, err := os.Open(s.Path)
	if err != nil {
		return nil, &SegmentError{s, err}
	}
	return &Reader{segment: s, src: file, file: file}, nil
}

// Verify checks every block's checksum, and returns the memory that the largest one takes to read.
func (s Segment) Verify() (largestBlock int64, err error) {
	r, err := s.Open()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	for r.nextBlock() {
		largestBlock = max(largestBlock, int64(len(r.stored)+len(r.raw)))
	}
	return largestBlock, r.err
}

// blockBuffers spare a worker with many small tasks most of its garbage.
var blockBuffers = sync.Pool{New: func() any { return new([BlockSize + blockSlack]byte) }}

// Close releases the segment's file. No record may still be on loan.
func (r *Reader) Close() {
	if r.pooled != nil {
		blockBuffers.Put(r.pooled)
		r.pooled = nil
	}
	if r.file != nil {
		_ = r.file.Close() // only read
	}
}

// Err implements Source.
func (r *Reader) Err() error { return r.err }

// Consumed returns how many stored bytes have been read.
func (r *Reader) Consumed() int64 { return r.consumed }

// Next implements Source.
func (r *Reader) Next() *Record {
	if r.at >= len(r.block) && !r.nextBlock() {
		return nil
	}
	rest := r.block[r.at:]
	var mark, keyLen, valueLen, keyAt uint
	if len(rest) >= 3 && rest[0]|rest[1]|rest[2] < 0x80 {
		mark, keyLen, valueLen, keyAt = uint(rest[0]), uint(rest[1]), uint(rest[2]), 3
	} else {
		mark, keyLen, valueLen, keyAt = longLengths(rest)
	}
	valueAt := keyAt + keyLen
	end := valueAt + valueLen
	if end > uint(len(rest)) {
		return r.malformed()
	}
	r.at += int(end)
	record := &r.record
	record.Value, record.Code = rest[valueAt:end], Repeat
	if mark != markSameKey {
		record.Key = rest[keyAt:valueAt]
	}
	if mark >= markAtColumn0 {
		column := mark - markAtColumn0
		if column > lastColumn || column*columnWidth >= keyLen {
			return r.malformed()
		}
		record.Code = codeAt(record.Key, column)
	}
	return record
}

// longLengths decodes a record's three varints. If they are malformed, keyAt lies outside rest.
func longLengths(rest []byte) (mark, keyLen, valueLen, keyAt uint) {
	var fields [3]uint
	for i := range fields {
		field, size := binary.Uvarint(rest[keyAt:])
		if size <= 0 || field >= 1<<32 {
			return 0, 0, 0, uint(len(rest)) + 1
		}
		fields[i], keyAt = uint(field), keyAt+uint(size)
	}
	return fields[0], fields[1], fields[2], keyAt
}

func (r *Reader) malformed() *Record {
	r.fail(fmt.Errorf("%w: a record does not fit its block", ErrCorrupt))
	return nil
}

func (r *Reader) fail(err error) {
	r.block, r.err = nil, &SegmentError{r.segment, err}
}

func (r *Reader) nextBlock() bool {
	if r.err != nil || r.consumed == r.segment.Stored {
		r.block, r.stored, r.raw, r.record = nil, nil, nil, Record{}
		return false
	}
	pulse.Beat()
	if err := r.readBlock(); err != nil {
		r.fail(fmt.Errorf("the block %d bytes in: %w", r.consumed, err))
		return false
	}
	return true
}

func (r *Reader) readBlock() error {
	if r.consumed == 0 {
		if r.segment.Footprint() > BlockSize/2 {
			r.pooled = blockBuffers.Get().(*[BlockSize + blockSlack]byte)
			r.stored = r.pooled[:0]
		}
		if err := r.readAt(r.header[:], 0); err != nil {
			return err
		}
	}
	stored := int64(binary.LittleEndian.Uint32(r.header[0:]))
	raw := int(binary.LittleEndian.Uint32(r.header[4:]))
	compression := Compression(r.header[8])
	left := r.segment.Stored - r.consumed - headerSize
	if stored > left || stored > r.segment.LargestBlock || stored == 0 || raw == 0 {
		return fmt.Errorf("%w: impossible length %d", ErrCorrupt, stored)
	}
	r.record, r.block = Record{}, nil
	resize(&r.stored, int(min(stored+headerSize, left)))
	if err := r.readAt(r.stored, r.consumed+headerSize); err != nil {
		return err
	}
	payload := r.stored[:stored]
	r.checksum = checksum(r.checksum, r.header[:], payload)
	if r.checksum != binary.LittleEndian.Uint32(r.header[checksumAt:]) {
		return fmt.Errorf("%w: wrong checksum", ErrCorrupt)
	}
	if compression != Uncompressed {
		if raw > maxCompressedRaw {
			return fmt.Errorf("%w: impossible raw length %d", ErrCorrupt, raw)
		}
		resize(&r.raw, raw)
		if err := compression.expand(r.raw, payload); err != nil {
			return fmt.Errorf("%w: %w", ErrCorrupt, err)
		}
		payload = r.raw
	}
	copy(r.header[:], r.stored[stored:])
	r.block, r.at = payload, 0
	r.consumed += headerSize + stored
	return nil
}

func (r *Reader) readAt(p []byte, offset int64) error {
	_, err := r.src.ReadAt(p, r.segment.Offset+offset)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: cut short", ErrCorrupt)
	}
	return err
}

// resize drops the contents. It leaves slack, since blocks vary by a record, and does not hold on to
// the memory of a large record.
func resize(buf *[]byte, size int) {
	if size > cap(*buf) || cap(*buf) > max(2*size, maxCompressedRaw) {
		*buf = nil
		*buf = make([]byte, size, size+min(size/8, blockSlack))
	}
	*buf = (*buf)[:size]
}
