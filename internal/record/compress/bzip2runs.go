package compress

import (
	"hash/crc32"
	"math/bits"
)

// runs expands data in which four equal bytes are followed by a count of more. A block can grow
// fiftyfold by this, so it is never held expanded.
type runs struct {
	data       []byte
	pos        int
	last       byte
	seen, owed int // of last: how many in a row so far, and how many a count has yet to give
}

// read fills p, unless the data ends.
func (r *runs) read(p []byte) (n int) {
	data, pos, last, seen, owed := r.data, r.pos, r.last, r.seen, r.owed
	for n < len(p) && (owed > 0 || pos < len(data)) {
		switch {
		case owed > 0:
			owed--
		case seen == 4:
			owed, seen, pos = int(data[pos]), 0, pos+1
			continue
		case data[pos] == last:
			seen, pos = seen+1, pos+1
		default:
			last, seen, pos = data[pos], 1, pos+1
		}
		p[n], n = last, n+1
	}
	*r = runs{data, pos, last, seen, owed}
	return n
}

// measure returns the size and the CRC of what read has yet to give. The CRC is the mirror image of
// the IEEE one, which the CPU helps with.
func (r *runs) measure() (size int64, crc uint32) {
	ahead, buf := *r, make([]byte, min(2*len(r.data), 8<<10))
	for n := ahead.read(buf); n > 0; n = ahead.read(buf) {
		for i, b := range buf[:n] {
			buf[i] = bits.Reverse8(b)
		}
		size, crc = size+int64(n), crc32.Update(crc, crc32.IEEETable, buf[:n])
	}
	return size, bits.Reverse32(crc)
}
