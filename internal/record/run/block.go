package run

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// BlockSize is the size at which a block is closed. A merge holds one block of each run.
const BlockSize = 64 << 10

const (
	// A block's header: stored length, raw length, compression, checksum.
	headerSize = 4 + 4 + 1 + 4
	checksumAt = headerSize - 4

	// A larger record is written from where it lies, in an uncompressed block of its own.
	maxBufferedRecord = 1 << 20
	maxCompressedRaw  = BlockSize + maxBufferedRecord + 3*binary.MaxVarintLen64
)

// A record starts with a mark, which holds what its Code cannot be rebuilt without.
const (
	markSameKey   = iota // a repeated key, left out
	markRepeat           // a repeated key, written again because a block starts here
	markAtColumn0        // plus the column in which the key differs from the one before
)

// ErrCorrupt marks stored bytes that are not what was written.
var ErrCorrupt = errors.New("corrupt")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum continues from the block before, so a block out of place fails as a damaged one does.
func checksum(previous uint32, header []byte, payload ...[]byte) uint32 {
	sum := crc32.Update(previous, castagnoli, header[:checksumAt])
	for _, part := range payload {
		sum = crc32.Update(sum, castagnoli, part)
	}
	return sum
}

// Compression says how a block's records are stored.
type Compression uint8

// The values are part of the format.
const (
	Uncompressed Compression = iota
	S2
	Zstd
)

var (
	zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2*BlockSize))
	})
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true))
	})
)

// compress may use the memory of spare.
func (c Compression) compress(spare, raw []byte) ([]byte, error) {
	if c == S2 {
		return s2.Encode(spare[:cap(spare)], raw), nil
	}
	encoder, err := zstdEncoder()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(raw, spare[:0]), nil
}

// expand fills raw exactly.
func (c Compression) expand(raw, stored []byte) (err error) {
	var size int
	switch c {
	case S2:
		if size, err = s2.DecodedLen(stored); err == nil && size == len(raw) {
			_, err = s2.Decode(raw, stored)
		}
	case Zstd:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			var expanded []byte
			expanded, err = decoder.DecodeAll(stored, raw[:0])
			size = len(expanded)
		}
	default:
		err = fmt.Errorf("unknown compression %d", c)
	}
	if err == nil && size != len(raw) {
		err = fmt.Errorf("expands to %d bytes, not %d", size, len(raw))
	}
	return err
}
