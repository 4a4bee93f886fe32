package compress

import (
	"encoding/binary"
	"io"
	"slices"
)

// A bzip2 stream is a header, blocks, and a trailer. Only the header starts at a whole byte.
const (
	blockMarker, trailerMarker = 0x314159265359, 0x177245385090
	markerBits, crcBits        = 48, 32

	bitReadSize = 32 << 10
)

// bitFile is a file whose offsets count bits. It buffers one stretch, and its first failure sticks.
type bitFile struct {
	file  io.ReaderAt
	size  int64
	buf   []byte
	bufAt int64 // in bytes
	err   error
}

// bits returns n bits, at most 56. Past the file's end they are zero.
func (f *bitFile) bits(at int64, n int) uint64 {
	return f.word(at/8) << (at % 8) >> (64 - n)
}

// word returns the eight bytes at a byte's offset.
func (f *bitFile) word(offset int64) uint64 {
	if offset < f.bufAt || offset > f.bufAt+int64(len(f.buf))+bitReadSize {
		f.buf, f.bufAt = f.buf[:0], offset
	}
	for offset+8 > f.bufAt+int64(len(f.buf)) {
		f.extend()
	}
	return binary.BigEndian.Uint64(f.buf[offset-f.bufAt:])
}

func (f *bitFile) extend() {
	from := f.bufAt + int64(len(f.buf))
	f.buf = append(f.buf, make([]byte, bitReadSize)...)
	if want := min(f.size-from, bitReadSize); want > 0 && f.err == nil {
		if n, err := f.file.ReadAt(f.buf[from-f.bufAt:][:want], from); int64(n) < want {
			f.err = err
		}
	}
}

// release lets go of what lies before an offset.
func (f *bitFile) release(at int64) {
	if n := min(at/8-f.bufAt, int64(len(f.buf))); n > bitReadSize {
		f.buf, f.bufAt = slices.Delete(f.buf, 0, int(n)), f.bufAt+n
	}
}

// findMarker returns the first offset in [from, to) whose bits are a marker's, or -1.
func (f *bitFile) findMarker(from, to int64) int64 {
	to = min(to, 8*f.size-markerBits+1)
	for at := from; at < to && f.err == nil; {
		word := f.word(at/8) << (at % 8)
		for stop := min((at|7)+1, to); at < stop; at, word = at+1, word<<1 {
			if found := word >> (64 - markerBits); found == blockMarker || found == trailerMarker {
				return at
			}
		}
	}
	return -1
}

// asStream appends a stream whose only block is the bits in [from, to).
func (f *bitFile) asStream(dst []byte, from, to int64) []byte {
	dst = append(dst, "BZh9"...) // the largest size of block allows the others
	var held uint64
	var count int
	put := func(bits uint64, n int) {
		for held, count = held<<n|bits, count+n; count >= 8; count -= 8 {
			dst = append(dst, byte(held>>(count-8)))
		}
	}
	for at := from; at < to; at += markerBits {
		n := int(min(to-at, markerBits))
		put(f.bits(at, n), n)
	}
	put(trailerMarker, markerBits)
	put(f.bits(from+markerBits, crcBits), crcBits) // a stream of one block has that block's CRC
	put(0, 7)
	return dst
}
