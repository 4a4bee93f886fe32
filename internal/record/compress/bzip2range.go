package compress

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

const (
	// maxBlockBits allows the longest code, of 20 bits, for each of 900,000 symbols, and their tables.
	maxBlockBits = 19_000_000
	// maxFalseMarkers in one block is beyond chance, and bounds the work spent on a corrupt one.
	maxFalseMarkers = 16
	// Long runs can make a block expand to 45 MB. One over maxHeld is decoded twice instead of held.
	maxHeld = 4 << 20
)

// Bzip2Range expands a bzip2 file from the middle to its end.
//
// Each offset in the file stands for a place in the expanded data: as far through its block's data as
// it is through the block. So ranges that touch in the file touch in the data, and a range that is
// shorter than a block still gets its share.
//
// A block's marker can also occur inside a block. One is believed only if the bits from it to a later
// marker decode and match their CRC.
type Bzip2Range struct {
	file       bitFile
	start, end int64 // in bits, as are all offsets in the file here
	next       int64 // where the block that was decoded last ends; 0 before the first
	passed     int64 // bytes from start to the end of that block
	length     int64
	located    bool
	err        error

	decoder Decoder
	stream  []byte
	held    bytes.Buffer
	block   io.Reader
}

// NewBzip2Range reads from the place of the byte offset start. The offset end sets only Length.
func NewBzip2Range(file io.ReaderAt, size, start, end int64) *Bzip2Range {
	r := &Bzip2Range{file: bitFile{file: file, size: size}, start: 8 * start, end: 8 * end, length: math.MaxInt64, decoder: Bzip2.NewDecoder()}
	r.block = &r.held
	return r
}

// Length returns how many bytes lie between the places of start and end. It is known by the time that
// Read gives a byte past them.
func (r *Bzip2Range) Length() (length int64, known bool) { return r.length, r.length != math.MaxInt64 }

func (r *Bzip2Range) Read(p []byte) (int, error) {
	for r.err == nil {
		if n, err := r.block.Read(p); err != io.EOF {
			return n, err
		} else if n > 0 {
			return n, nil
		}
		if r.located || !r.locate() {
			r.err = r.nextBlock()
		}
		r.located, r.err = true, cmp.Or(r.file.err, r.err)
	}
	return 0, r.err
}

// locate decodes the last block that begins no later than start, and is false if there is none.
func (r *Bzip2Range) locate() bool {
	for to := r.start + 1; to > 0 && r.file.err == nil; to -= 8 * bitReadSize {
		var markers []int64
		for at := r.file.findMarker(max(to-8*bitReadSize, 0), to); at >= 0; at = r.file.findMarker(at+1, to) {
			markers = append(markers, at)
		}
		// If this passes over a corrupt block, reading on will meet it again.
		for _, at := range slices.Backward(markers) {
			if r.file.bits(at, markerBits) == blockMarker && r.load(at) == nil {
				return true
			}
		}
	}
	return false
}

// nextBlock passes any trailers and headers, and decodes the block after them.
func (r *Bzip2Range) nextBlock() error {
	f := &r.file
	for at, header := r.next, r.next == 0; ; header = true {
		if f.release(at); header {
			if found := f.bits(at, 32); found>>8 != 'B'<<16|'Z'<<8|'h' || byte(found) < '1' || byte(found) > '9' {
				return fmt.Errorf("no stream starts at byte %d of the file", at/8)
			}
			at += 32
		}
		switch f.bits(at, markerBits) {
		case blockMarker:
			if err := r.load(at); err != nil {
				return fmt.Errorf("the block at byte %d of the file: %w", at/8, err)
			}
			return nil
		case trailerMarker:
			at = (at + markerBits + crcBits + 7) &^ 7
		default:
			return fmt.Errorf("no block starts at byte %d of the file", at/8)
		}
		if at > 8*f.size {
			return io.ErrUnexpectedEOF
		} else if at == 8*f.size {
			return io.EOF
		}
	}
}

// load makes the block at from the one that Read gives.
func (r *Bzip2Range) load(from int64) error {
	err, to := errors.New("it has no end"), from
	for range maxFalseMarkers + 1 {
		if to = r.file.findMarker(to+1, from+maxBlockBits); to < 0 {
			break
		}
		var size int64
		if size, err = r.decode(from, to); err == nil {
			return r.enter(from, to, size)
		}
	}
	return err
}

// decode checks a block and returns its expanded size.
func (r *Bzip2Range) decode(from, to int64) (size int64, err error) {
	r.stream = r.file.asStream(r.stream[:0], from, to)
	r.held.Reset()
	r.block = &r.held
	if err := r.decoder.Reset(bytes.NewReader(r.stream)); err != nil {
		return 0, err
	}
	if size, err = r.held.ReadFrom(io.LimitReader(r.decoder, maxHeld)); err != nil || size < maxHeld {
		return size, err
	}
	rest, err := io.Copy(io.Discard, r.decoder)
	r.block = r.decoder
	return size + rest, cmp.Or(err, r.decoder.Reset(bytes.NewReader(r.stream)))
}

// enter finds the places of start and end in a decoded block, and skips to the first.
func (r *Bzip2Range) enter(from, to, size int64) error {
	place := func(at int64) int64 { return size * (min(max(at, from), to) - from) / (to - from) }
	skip := place(r.start)
	if _, known := r.Length(); !known && r.end < to {
		r.length = r.passed + place(r.end) - skip
	}
	r.next, r.passed = to, r.passed+size-skip
	_, err := io.CopyN(io.Discard, r.block, skip)
	return err
}
