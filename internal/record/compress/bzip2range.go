package compress

import (
	"io"
	"slices"
)

// searchBits is how far back a search for a block goes at a time.
const searchBits = 8 * 32 << 10

// Bzip2Range expands a bzip2 file from the middle to its end.
//
// Each offset in the file stands for a place in the expanded data: as far through its block's data as
// it is through the block. So ranges that touch in the file touch in the data, and a range that is
// shorter than a block still gets its share.
type Bzip2Range struct {
	decoder    bzip2Decoder
	file       io.ReaderAt
	size       int64
	start, end int64 // in bits
	length     int64 // from the place of start, through the blocks so far, up to the place of end
	known      bool
}

// NewBzip2Range reads from the place of the byte offset start. The offset end sets only Length.
func NewBzip2Range(file io.ReaderAt, size, start, end int64) *Bzip2Range {
	r := &Bzip2Range{file: file, size: size, start: 8 * start, end: 8 * end}
	r.decoder.onBlock = r.enterBlock
	r.decoder.err = r.locate()
	return r
}

func (r *Bzip2Range) Read(p []byte) (int, error) { return r.decoder.Read(p) }

// Length returns how many bytes lie between the places of start and end. It is known by the time that
// Read gives a byte past them.
func (r *Bzip2Range) Length() (length int64, known bool) { return r.length, r.known }

// locate decodes the last block that begins no later than start. A marker can also occur inside a
// block, so one is believed only if what follows matches its CRC. If a corrupt block is passed over
// this way, reading on meets it again.
func (r *Bzip2Range) locate() error {
	d := &r.decoder
	for to := r.start + 1; to > 1; to -= searchBits {
		markers := r.findMarkers(max(to-searchBits, 0), to)
		for _, at := range slices.Backward(markers) {
			if r.storageFailure() != nil {
				break
			}
			if r.seek(at); d.step() == nil {
				return nil
			}
		}
		if err := r.storageFailure(); err != nil {
			return err
		}
	}
	return d.Reset(io.NewSectionReader(r.file, 0, r.size))
}

func (r *Bzip2Range) storageFailure() error {
	if err := r.decoder.in.err; err != io.EOF { //nolint:errorlint // wrapped, it is a failure and not the end
		return err
	}
	return nil
}

func (r *Bzip2Range) seek(at int64) {
	d := &r.decoder
	d.in.reset(io.NewSectionReader(r.file, at/8, r.size-at/8), at/8)
	d.in.read(int(at % 8))
	d.inStream = true
}

func (r *Bzip2Range) findMarkers(from, to int64) (markers []int64) {
	r.seek(from)
	for at, in := from, &r.decoder.in; at < to; at++ {
		if in.peek(markerBits) == blockMarker {
			markers = append(markers, at)
		}
		in.skip(1)
	}
	return markers
}

// enterBlock finds the places of start and end in the block just decoded, and skips to the first.
func (r *Bzip2Range) enterBlock() {
	d := &r.decoder
	from, to := d.from, d.in.offset()
	place := func(at int64) int64 { return d.block.size * (min(max(at, from), to) - from) / (to - from) }
	skip := place(r.start)
	r.length, r.known = r.length+place(r.end)-skip, r.end < to
	for buf := make([]byte, min(skip, 8<<10)); skip > 0; {
		skip -= int64(d.block.runs.read(buf[:min(skip, int64(len(buf)))]))
	}
}
