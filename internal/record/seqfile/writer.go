package seqfile

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/record/compress"
)

const (
	// syncInterval is Hadoop's.
	syncInterval = 100 << 10
	// Hadoop holds a record, or a part of a block, in one Java array. These leave room for both,
	// even if compression enlarges them.
	maxBlockSize, maxWritten = 512 << 20, math.MaxInt32 - 600<<20
)

// Writer writes one file. Its first failure sticks.
type Writer struct {
	header    Header
	out       *bufio.Writer
	sync      []byte // nil until the header is written
	sinceSync int
	err       error

	encoder   compress.Encoder
	packed    bytes.Buffer
	parts     [blockParts][]byte
	inBlock   int64
	blockSize int
}

// NewWriter starts a file. With Block compression, a block closes once it holds blockSize bytes.
func NewWriter(w io.Writer, h Header, blockSize int) *Writer {
	writer := &Writer{header: h, out: bufio.NewWriter(w), blockSize: min(blockSize, maxBlockSize)}
	if h.Compression != None {
		writer.encoder = h.Codec.NewEncoder()
	}
	return writer
}

// Append adds a record, whose key and value are serialised Writables.
func (w *Writer) Append(key, value []byte) error {
	if w.start(key, value); len(key)+len(value) > maxWritten {
		w.note(errors.New("a record is too large for a SequenceFile"))
	}
	switch {
	case w.err != nil:
	case w.header.Compression == Block:
		w.addToBlock(key, value)
	case w.header.Compression == Record:
		w.writeRecord(key, w.pack(value))
	default:
		w.writeRecord(key, value)
	}
	return w.err
}

// Close writes what is buffered. It does not close the destination.
func (w *Writer) Close() error {
	if w.start(nil, nil); w.inBlock > 0 {
		w.writeBlock()
	}
	w.note(w.out.Flush())
	return w.err
}

// start writes the header, once. The marker is not random, so that output repeats. The first record
// goes into it so that a file which holds others of its kind as values does not share their marker.
func (w *Writer) start(key, value []byte) {
	if w.sync != nil {
		return
	}
	header, hash := w.header.encode(), sha256.New()
	for _, part := range [][]byte{header, key, value} {
		hash.Write(part)
	}
	marker := hash.Sum(nil)[:markerSize]
	w.sync = append([]byte(syncEscape), marker...)
	w.write(header, marker)
}

func (w *Writer) note(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *Writer) write(fields ...[]byte) {
	for _, field := range fields {
		n, err := w.out.Write(field)
		w.sinceSync += n
		w.note(err)
	}
}

// pack lends its result until the next call.
func (w *Writer) pack(raw []byte) []byte {
	w.packed.Reset()
	w.encoder.Reset(&w.packed)
	_, err := w.encoder.Write(raw)
	w.note(errors.Join(err, w.encoder.Close()))
	return w.packed.Bytes()
}

func (w *Writer) writeRecord(key, value []byte) {
	if w.sinceSync >= syncInterval {
		w.write(w.sync)
		w.sinceSync = 0
	}
	lengths := binary.BigEndian.AppendUint32(w.out.AvailableBuffer(), uint32(len(key)+len(value)))
	w.write(binary.BigEndian.AppendUint32(lengths, uint32(len(key))), key, value)
}

func (w *Writer) addToBlock(key, value []byte) {
	p := &w.parts
	p[keyLengths], p[keys] = writable.AppendVLong(p[keyLengths], int64(len(key))), append(p[keys], key...)
	p[valueLengths], p[values] = writable.AppendVLong(p[valueLengths], int64(len(value))), append(p[values], value...)
	// The count closes a block of empty records.
	if w.inBlock++; max(len(p[keys])+len(p[values]), int(w.inBlock)) >= w.blockSize {
		w.writeBlock()
	}
}

func (w *Writer) writeBlock() {
	w.write(w.sync, writable.AppendVLong(nil, w.inBlock))
	for i, part := range w.parts {
		packed := w.pack(part)
		w.write(writable.AppendVLong(nil, int64(len(packed))), packed)
		w.parts[i] = part[:0]
	}
	w.inBlock = 0
}
