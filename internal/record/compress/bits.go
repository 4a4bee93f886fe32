package compress

import "io"

// bitReader reads bits, the highest first. Past the end it gives zeros, so callers can check seldom.
type bitReader struct {
	src     io.Reader
	buf     []byte
	pos     int    // buf[pos:] is not yet in word
	fetched int64  // the offset in bytes after buf
	word    uint64 // the next bits, from the top
	count   int    // of the bits in word; negative past the end
	err     error  // what ended src
}

// reset starts on a source whose first byte has the given offset.
func (b *bitReader) reset(src io.Reader, offset int64) {
	*b = bitReader{src: src, buf: resize(b.buf, 32<<10)[:0], fetched: offset}
}

// offset counts bits.
func (b *bitReader) offset() int64 { return 8*(b.fetched-int64(len(b.buf)-b.pos)) - int64(b.count) }

func (b *bitReader) fill() {
	for b.count <= 56 {
		switch {
		case b.pos < len(b.buf):
			b.word |= uint64(b.buf[b.pos]) << (56 - b.count)
			b.pos, b.count = b.pos+1, b.count+8
		case b.err != nil:
			return
		default:
			n, err := b.src.Read(b.buf[:cap(b.buf)])
			b.buf, b.pos, b.fetched, b.err = b.buf[:n], 0, b.fetched+int64(n), err
		}
	}
}

// peek returns the next n bits, at most 56.
func (b *bitReader) peek(n int) uint64 {
	if b.count < n {
		b.fill()
	}
	return b.word >> (64 - n)
}

// skip passes bits that peek has seen.
func (b *bitReader) skip(n int) { b.word, b.count = b.word<<n, b.count-n }

func (b *bitReader) read(n int) uint64 {
	bits := b.peek(n)
	b.skip(n)
	return bits
}

// overrun explains why bits were read that the source did not give, or is nil.
func (b *bitReader) overrun() error {
	switch {
	case b.count >= 0:
		return nil
	case b.err == io.EOF: //nolint:errorlint // wrapped, it is a failure and not the end
		return io.ErrUnexpectedEOF
	}
	return b.err
}
