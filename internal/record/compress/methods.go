package compress

import (
	"errors"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

var errChunk = errors.New("a chunk is damaged, or longer than its block")

type snappyMethod struct{}

func (snappyMethod) framed(magic string) bool { return magic == "\xff\x06\x00\x00" }

func (snappyMethod) pack(buf, raw []byte) ([]byte, error) {
	return s2.EncodeSnappy(buf[:cap(buf)], raw), nil
}

func (snappyMethod) expand(buf, packed []byte, limit int) ([]byte, error) {
	if size, err := s2.DecodedLen(packed); err == nil && size <= limit {
		if raw, err := s2.Decode(buf, packed); err == nil {
			return raw, nil
		}
	}
	return nil, errChunk
}

type lz4Method struct{}

// The second is what `lz4 -l` writes.
func (lz4Method) framed(magic string) bool {
	return magic == "\x04\x22\x4d\x18" || magic == "\x02\x21\x4c\x18"
}

func (lz4Method) pack(buf, raw []byte) ([]byte, error) {
	buf = resize(buf, lz4.CompressBlockBound(len(raw)))
	n, err := lz4.CompressBlock(raw, buf, nil)
	return buf[:n], err
}

// A chunk does not say how long it will be, so the room for it grows until it fits.
func (lz4Method) expand(buf, packed []byte, limit int) ([]byte, error) {
	for room := max(cap(buf), 2*chunkSize); ; room *= 4 {
		buf = resize(buf, min(room, limit))
		if n, err := lz4.UncompressBlock(packed, buf); err == nil && n > 0 {
			return buf[:n], nil
		}
		if room >= limit {
			return nil, errChunk
		}
	}
}

func resize(buf []byte, size int) []byte { return slices.Grow(buf[:0], size)[:size] }
