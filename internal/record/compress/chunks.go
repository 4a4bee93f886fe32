package compress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Hadoop frames snappy and lz4 as blocks. A block is its expanded length and then chunks, each after
// its compressed length. There is no checksum, and nothing marks the end.

const (
	// chunkSize fits Hadoop's default buffer of 256 KiB, even if the data does not compress.
	chunkSize = 128 << 10
	// maxChunk leaves room for files written with a far larger buffer.
	maxChunk = 64 << 20
)

// ErrFramed refuses the other format that goes by the suffixes .lz4 and .snappy.
var ErrFramed = errors.New("the file is in the standard framed format, and only Hadoop's framing can be read; unpack it, or compress it with gzip or zstd")

// chunkMethod compresses single chunks. Its results use buf if that is large enough.
type chunkMethod interface {
	pack(buf, raw []byte) ([]byte, error)
	// expand fails rather than give more than limit bytes.
	expand(buf, packed []byte, limit int) ([]byte, error)
	// framed tells whether a file's first four bytes are those of the standard framed format.
	framed(magic string) bool
}

type chunkDecoder struct {
	method chunkMethod
	src    bufio.Reader
	owed   int // bytes that the block has yet to give
	packed bytes.Buffer
	raw    []byte
	pos    int // raw[pos:] is unread
	err    error
}

func (d *chunkDecoder) Reset(r io.Reader) error {
	d.src.Reset(r)
	d.owed, d.raw, d.pos, d.err = 0, d.raw[:0], 0, nil
	magic, err := d.src.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		d.err = err
	} else if d.method.framed(string(magic)) {
		d.err = ErrFramed
	}
	return d.err
}

func (d *chunkDecoder) Read(p []byte) (int, error) {
	for d.pos == len(d.raw) && d.err == nil {
		if d.owed == 0 {
			d.owed, d.err = d.readLength()
		} else if d.err = d.readChunk(); d.err == io.EOF { //nolint:errorlint // wrapped, it is a failure already
			d.err = io.ErrUnexpectedEOF
		}
	}
	if d.err != nil {
		return 0, d.err
	}
	n := copy(p, d.raw[d.pos:])
	d.pos += n
	return n, nil
}

func (d *chunkDecoder) readLength() (int, error) {
	var length int32
	err := binary.Read(&d.src, binary.BigEndian, &length)
	if length < 0 {
		return 0, errors.New("a length is negative")
	}
	return int(length), err
}

func (d *chunkDecoder) readChunk() error {
	length, err := d.readLength()
	if err != nil {
		return err
	}
	if length > maxChunk {
		return fmt.Errorf("a chunk claims %d bytes, over the limit of %d", length, maxChunk)
	}
	d.packed.Reset()
	if _, err := io.CopyN(&d.packed, &d.src, int64(length)); err != nil {
		return err
	}
	// Neither method gets more than 255 bytes out of one.
	raw, err := d.method.expand(d.raw, d.packed.Bytes(), min(d.owed, maxChunk, 255*length))
	if err == nil {
		d.raw, d.pos, d.owed = raw, 0, d.owed-len(raw)
	}
	return err
}

// chunkEncoder writes blocks of one chunk.
type chunkEncoder struct {
	method      chunkMethod
	dst         io.Writer
	raw, packed []byte
	started     bool
	err         error
}

func (e *chunkEncoder) Reset(w io.Writer) {
	e.dst, e.raw, e.started, e.err = w, e.raw[:0], false, nil
}

func (e *chunkEncoder) Write(p []byte) (n int, err error) {
	for n < len(p) && e.err == nil {
		take := min(len(p)-n, chunkSize-len(e.raw))
		e.raw, n = append(e.raw, p[n:n+take]...), n+take
		if len(e.raw) == chunkSize {
			e.err = e.writeBlock()
		}
	}
	return n, e.err
}

func (e *chunkEncoder) Close() error {
	if e.err == nil && (len(e.raw) > 0 || !e.started) {
		e.err = e.writeBlock()
	}
	return e.err
}

func (e *chunkEncoder) writeBlock() (err error) {
	raw := e.raw
	e.raw, e.started = raw[:0], true
	lengths := binary.BigEndian.AppendUint32(make([]byte, 0, 8), uint32(len(raw)))
	if len(raw) == 0 {
		_, err = e.dst.Write(lengths)
		return err
	}
	if e.packed, err = e.method.pack(e.packed, raw); err != nil {
		return err
	}
	if _, err = e.dst.Write(binary.BigEndian.AppendUint32(lengths, uint32(len(e.packed)))); err == nil {
		_, err = e.dst.Write(e.packed)
	}
	return err
}
