package codec

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"time"
	"unsafe"
)

// An integer's first byte sorts it by sign and size: 0 to 8 for negative numbers of 8 to 0 more bytes,
// then the small numbers themselves, then the large ones of 1 to 8 more bytes.
const (
	zeroByte   = 9
	smallLimit = 256 - 8 - zeroByte
	largeByte  = zeroByte + smallLimit - 1
)

func appendUint(dst []byte, n uint64) []byte {
	if n < smallLimit {
		return append(dst, zeroByte+byte(n))
	}
	size := (bits.Len64(n) + 7) / 8
	return appendLow(append(dst, byte(largeByte+size)), n, size)
}

func appendInt(dst []byte, n int64) []byte {
	if n >= 0 {
		return appendUint(dst, uint64(n))
	}
	size := (bits.Len64(uint64(^n)) + 7) / 8
	return appendLow(append(dst, byte(zeroByte-1-size)), uint64(n), size)
}

func appendLow(dst []byte, n uint64, size int) []byte {
	return binary.BigEndian.AppendUint64(dst, n<<(64-8*size))[:len(dst)+size]
}

// readInt also reads what appendUint wrote, as the same bits.
func readInt(data []byte) (n int64, rest []byte) {
	first := int(data[0])
	size := first - largeByte
	if first < zeroByte {
		n, size = -1, zeroByte-1-first
	} else if size <= 0 {
		return int64(first - zeroByte), data[1:]
	}
	for _, b := range data[1 : 1+size] {
		n = n<<8 | int64(b)
	}
	return n, data[1+size:]
}

func (r *reader) int() (n int64) {
	n, r.data = readInt(r.data)
	return n
}

func (r *reader) take(n int) (taken []byte) {
	taken, r.data = r.data[:n:n], r.data[n:]
	return taken
}

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func integerCoder[N integer]() coder {
	return coder{
		func(w *writer, p unsafe.Pointer) {
			if n := *(*N)(p); n < 0 {
				w.buf = appendInt(w.buf, int64(n))
			} else {
				w.buf = appendUint(w.buf, uint64(n))
			}
		},
		func(r *reader, p unsafe.Pointer) { *(*N)(p) = N(r.int()) },
	}
}

// floatCoder flips bits so that the numbers sort. As a key, -0 is 0, and all NaNs are one, above +Inf.
func floatCoder[F float32 | float64](key bool) coder {
	const sign = 1 << 63
	return coder{
		func(w *writer, p unsafe.Pointer) {
			f := float64(*(*F)(p))
			if key && f == 0 {
				f = 0
			} else if key && math.IsNaN(f) {
				f = math.NaN()
			}
			b := math.Float64bits(f)
			w.buf = binary.BigEndian.AppendUint64(w.buf, b^(uint64(int64(b)>>63)|sign))
		},
		func(r *reader, p unsafe.Pointer) {
			b := binary.BigEndian.Uint64(r.take(8))
			*(*F)(p) = F(math.Float64frombits(b ^ (uint64(int64(^b)>>63) | sign)))
		},
	}
}

// timeCoder keeps the instant. A key comes back in UTC, so that one instant is one key; a value keeps
// its offset from UTC.
func timeCoder(key bool) coder {
	return coder{
		func(w *writer, p unsafe.Pointer) {
			t := *(*time.Time)(p)
			w.buf = appendInt(appendInt(w.buf, t.Unix()), int64(t.Nanosecond()))
			if !key {
				_, offset := t.Zone()
				w.buf = appendInt(w.buf, int64(offset))
			}
		},
		func(r *reader, p unsafe.Pointer) {
			t := time.Unix(r.int(), r.int()).UTC()
			if !key {
				if offset := int(r.int()); offset != 0 {
					t = t.In(time.FixedZone("", offset))
				}
			}
			*(*time.Time)(p) = t
		},
	}
}

// In a key, a string that is not the last field ends with 00 01, and its own 00 is written 00 ff.
const (
	stringEnd   = 0x01
	escapedZero = 0xff
)

func (w *writer) string(s []byte, r role) {
	switch {
	case r.last:
		w.buf = append(w.buf, s...)
	case !r.key:
		w.buf = append(appendUint(w.buf, uint64(len(s))), s...)
	default:
		for zero := bytes.IndexByte(s, 0); zero >= 0; zero = bytes.IndexByte(s, 0) {
			w.buf, s = append(append(w.buf, s[:zero]...), 0, escapedZero), s[zero+1:]
		}
		w.buf = append(append(w.buf, s...), 0, stringEnd)
	}
}

// string lends what writer.string was given.
func (r *reader) string(role role) []byte {
	switch {
	case role.last:
		return r.take(len(r.data))
	case !role.key:
		return r.take(int(r.int()))
	}
	var unescaped []byte
	for {
		part := r.take(bytes.IndexByte(r.data, 0))
		ends := r.take(2)[1] == stringEnd
		if ends && unescaped == nil {
			return part
		}
		if unescaped = append(unescaped, part...); ends {
			return unescaped
		}
		unescaped = append(unescaped, 0)
	}
}

// stringCoder serves strings and byte slices, which start alike in memory.
func stringCoder(role role, store func(r *reader, p unsafe.Pointer, s []byte)) coder {
	return coder{
		func(w *writer, p unsafe.Pointer) { w.string(bytesOf(*(*string)(p)), role) },
		func(r *reader, p unsafe.Pointer) { store(r, p, r.string(role)) },
	}
}

func storeString(r *reader, p unsafe.Pointer, s []byte) { *(*string)(p) = r.arena.String(s) }
func storeBytes(r *reader, p unsafe.Pointer, s []byte)  { *(*[]byte)(p) = r.arena.Bytes(s) }
func storeView(_ *reader, p unsafe.Pointer, s []byte)   { *(*[]byte)(p) = s }
