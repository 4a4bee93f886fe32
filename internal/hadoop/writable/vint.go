// Package writable encodes Hadoop's primitive wire types.
package writable

import (
	"io"
	"math/bits"
)

// The first byte of a number outside -112..127 gives its sign and how many bytes follow.
const (
	positiveBase = -112
	negativeBase = -120
)

// AppendVLong appends Hadoop's variable-length encoding of n.
func AppendVLong(dst []byte, n int64) []byte {
	if n >= positiveBase && n <= 127 {
		return append(dst, byte(n))
	}
	base := positiveBase
	if n < 0 {
		n, base = ^n, negativeBase
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	dst = append(dst, byte(base-size))
	for i := size - 1; i >= 0; i-- {
		dst = append(dst, byte(n>>(8*i)))
	}
	return dst
}

// ReadVLong reads what AppendVLong wrote.
func ReadVLong(r io.ByteReader) (int64, error) {
	b, err := r.ReadByte()
	first := int(int8(b))
	if err != nil || first >= positiveBase {
		return int64(first), err
	}
	size, sign := positiveBase-first, int64(0)
	if first < negativeBase {
		size, sign = negativeBase-first, -1
	}
	var n int64
	for range size {
		if b, err = r.ReadByte(); err != nil {
			return 0, err
		}
		n = n<<8 | int64(b)
	}
	return n ^ sign, nil
}
