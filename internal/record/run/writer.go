package run

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/rackfold/rackfold/internal/pulse"
)

// flushSize lets the kernel fill large pages of its cache from a buffer that is still in the CPU's.
const flushSize = 256 << 10

// digestFactor is odd, so that no segment's part in a file's digest is ever shifted out.
const digestFactor = 0x9e3779b97f4a7c15

var writeBuffers = sync.Pool{New: func() any { return new([flushSize + 2*BlockSize]byte) }}

// Writer encodes records into blocks. Its first failure sticks, and ends the file that it writes.
type Writer struct {
	dst         io.Writer
	compression Compression
	buf         []byte // closed blocks, then the open one
	blockAt     int    // where the open block's header is in buf
	spare       []byte
	checksum    uint32
	segment     Extent
	largest     int64
	records     int64
	err         error
}

// Append adds a record, which must not sort before the last one of this segment.
func (w *Writer) Append(r *Record) {
	w.records++
	key, mark := r.Key, markAtColumn0+r.Code.column()
	large := len(key)+len(r.Value) > maxBufferedRecord
	if large {
		w.closeBlock()
	}
	if r.Code == Repeat {
		mark = markRepeat
		if len(w.buf) > w.blockAt+headerSize {
			key, mark = nil, markSameKey
		}
	}
	buf := w.buf
	if mark|uint(len(key))|uint(len(r.Value)) < 0x80 {
		buf = append(buf, byte(mark), byte(len(key)), byte(len(r.Value)))
	} else {
		buf = binary.AppendUvarint(buf, uint64(mark))
		buf = binary.AppendUvarint(buf, uint64(len(key)))
		buf = binary.AppendUvarint(buf, uint64(len(r.Value)))
	}
	if large {
		w.buf = buf
		w.closeLargeBlock(key, r.Value)
		return
	}
	w.buf = append(append(buf, key...), r.Value...)
	if len(w.buf)-w.blockAt >= BlockSize {
		w.closeBlock()
	}
}

func (w *Writer) openBlock() {
	w.blockAt = len(w.buf)
	w.buf = append(w.buf, make([]byte, headerSize)...)
}

func (w *Writer) closeBlock() {
	payloadAt := w.blockAt + headerSize
	raw, compression := len(w.buf)-payloadAt, Uncompressed
	if raw == 0 {
		return
	}
	if w.compression != Uncompressed && w.err == nil {
		w.spare, w.err = w.compression.compress(w.spare, w.buf[payloadAt:])
		if len(w.spare) < raw {
			w.buf, compression = append(w.buf[:payloadAt], w.spare...), w.compression
		}
	}
	w.fillHeader(len(w.buf)-payloadAt, raw, compression, w.buf[payloadAt:])
	if len(w.buf) >= flushSize {
		w.flush()
	}
	w.openBlock()
}

func (w *Writer) closeLargeBlock(key, value []byte) {
	lengths := w.buf[w.blockAt+headerSize:]
	size := len(lengths) + len(key) + len(value)
	w.fillHeader(size, size, Uncompressed, lengths, key, value)
	w.flush()
	w.write(key)
	w.write(value)
	w.openBlock()
}

func (w *Writer) fillHeader(stored, raw int, compression Compression, payload ...[]byte) {
	header := w.buf[w.blockAt:]
	binary.LittleEndian.PutUint32(header, uint32(stored))
	binary.LittleEndian.PutUint32(header[4:], uint32(raw))
	header[8] = byte(compression)
	w.checksum = checksum(w.checksum, header, payload...)
	binary.LittleEndian.PutUint32(header[checksumAt:], w.checksum)

	w.segment.Stored += int64(headerSize + stored)
	w.segment.Raw += int64(headerSize + raw)
	footprint := raw
	if compression != Uncompressed {
		footprint += stored
	}
	w.largest = max(w.largest, int64(footprint))
}

func (w *Writer) flush() {
	w.write(w.buf)
	w.buf = w.buf[:0]
}

func (w *Writer) write(p []byte) {
	if w.err == nil && len(p) > 0 {
		_, w.err = w.dst.Write(p)
		pulse.Beat()
	}
}

// Fill appends the records of one partition.
type Fill func(partition int, w *Writer) error

// Write writes one segment for each partition to dst, and describes them.
func Write(dst io.Writer, compression Compression, partitions int, fill Fill) (File, error) {
	buffer := writeBuffers.Get().(*[flushSize + 2*BlockSize]byte)
	defer writeBuffers.Put(buffer)
	w := &Writer{dst: dst, compression: compression, buf: buffer[:0]}
	w.openBlock()
	index, digest := make(Index, partitions), uint64(0)
	for partition := range index {
		if err := fill(partition, w); err != nil {
			return File{}, err
		}
		w.closeBlock()
		if w.err != nil {
			return File{}, w.err
		}
		index[partition], digest = w.segment, digest*digestFactor+uint64(w.segment.Stored)<<32+uint64(w.checksum)
		w.segment, w.checksum = Extent{Offset: w.segment.Offset + w.segment.Stored}, 0
	}
	w.write(w.buf[:w.blockAt])
	return File{Index: index, LargestBlock: w.largest, Digest: digest}, w.err
}
