package compress

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// A bzip2 stream is a header, blocks, and a trailer. Only the header starts at a whole byte.
const (
	blockMarker, trailerMarker = 0x314159265359, 0x177245385090
	markerBits                 = 48
)

// bzip2Decoder goes from block to block.
type bzip2Decoder struct {
	in       bitReader
	block    bzip2Block
	from     int64 // the offset in bits of the block, or of what was met in its place
	inStream bool
	// The CRC of a stream's blocks is known only if its header was seen.
	streamCRC uint32
	sawHeader bool
	onBlock   func()
	err       error
}

func (d *bzip2Decoder) Reset(r io.Reader) error {
	d.in.reset(r, 0)
	d.block.runs, d.inStream, d.err = runs{data: d.block.runs.data[:0]}, false, nil
	return nil
}

func (d *bzip2Decoder) Read(p []byte) (int, error) {
	for d.err == nil {
		if n := d.block.runs.read(p); n > 0 || len(p) == 0 {
			return n, nil
		}
		d.err = d.step()
	}
	return 0, d.err
}

// step reads a header, a block or a trailer.
func (d *bzip2Decoder) step() error {
	if d.in.fill(); !d.inStream && d.in.count == 0 {
		return d.in.err
	}
	d.from = d.in.offset()
	part, err := d.readPart()
	if err = cmp.Or(d.in.overrun(), err); err != nil {
		return fmt.Errorf("the %s at byte %d: %w", part, d.from/8, err)
	}
	return nil
}

func (d *bzip2Decoder) readPart() (part string, err error) {
	if !d.inStream {
		if magic, level := d.in.read(24), d.in.read(8); magic != 'B'<<16|'Z'<<8|'h' || level < '1' || level > '9' {
			err = errors.New("it is not bzip2's")
		}
		d.inStream, d.sawHeader, d.streamCRC = true, true, 0
		return "header", err
	}
	switch d.in.read(markerBits) {
	case blockMarker:
		if err = d.block.read(&d.in); err == nil && d.onBlock != nil {
			d.onBlock()
		}
		d.streamCRC = bits.RotateLeft32(d.streamCRC, 1) ^ d.block.crc
		return "block", err
	case trailerMarker:
		if crc := uint32(d.in.read(32)); d.sawHeader && crc != d.streamCRC {
			err = errCRC
		}
		d.in.skip(max(d.in.count, 0) % 8)
		d.inStream = false
		return "stream that ends", err
	}
	return "block", errBlock
}
