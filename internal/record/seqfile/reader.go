package seqfile

import (
	"bufio"
	"bytes"
	"io"

	"github.com/rackfold/rackfold/internal/record/compress"
)

// blockSlack is what a block may hold beside a record of the largest size. Hadoop's blocks close at 1 MB.
const blockSlack = 16 << 20

// Reader reads one split. A split owns the records that follow each sync which starts inside it; the
// split at 0 also owns those that follow the header.
type Reader struct {
	Header
	// Admit, if set, chooses the records that Next returns.
	Admit func(offset int64, key, value []byte) bool

	src       source
	sync      []byte
	end       int64
	done      bool
	maxRecord int64

	decoder          compress.Decoder
	packed, expanded io.LimitedReader
	parts            [blockParts]bytes.Buffer
	inBlock          int64 // records that parts still holds
}

// NewReader reads the split [start, end) of a file of the given size. A key and value that are together
// over maxRecord bytes are an error.
func NewReader(file io.ReaderAt, size, start, end int64, maxRecord int) (*Reader, error) {
	r := &Reader{src: source{file: file, size: size}, maxRecord: int64(maxRecord)}
	r.src.in = bufio.NewReaderSize(&r.src, int(min(size, readSize)))
	if r.Header, r.sync = r.src.readHeader(); r.src.err != nil {
		return nil, r.src.err
	}
	if r.Codec != nil {
		r.decoder = r.Codec.NewDecoder()
	}
	// A sync right after the header is the first split's too, so that a short sample is not empty.
	first := r.src.offset() + 1
	if r.end = max(end, first); start > 0 {
		r.done = !r.src.seekSync(r.sync, max(start, first), end)
	}
	return r, nil
}

// Err returns the failure that ended the records early: an *Error, unless the storage failed.
func (r *Reader) Err() error { return r.src.err }

// Next lends a record until the next call. The records of a block all have the block's offset.
func (r *Reader) Next() (offset int64, key, value []byte, ok bool) {
	for {
		if offset, key, value, ok = r.next(); !ok || r.Admit == nil || r.Admit(offset, key, value) {
			return offset, key, value, ok
		}
	}
}

func (r *Reader) next() (offset int64, key, value []byte, ok bool) {
	for r.inBlock == 0 && r.Compression == Block && r.advance() {
		r.readBlock()
	}
	switch {
	case r.inBlock > 0:
		key, value = r.fromBlock()
	case r.advance():
		key, value = r.readRecord()
	default:
		return 0, nil, nil, false
	}
	r.checkSize("record", int64(len(key)+len(value)), r.maxRecord)
	return r.src.at, key, value, r.src.err == nil
}

// advance goes to the split's next record or block, and is false if there is none.
func (r *Reader) advance() bool {
	s := &r.src
	for !r.done && s.err == nil && s.left() > 0 {
		s.at = s.offset()
		if ahead, _ := s.in.Peek(len(syncEscape)); string(ahead) != syncEscape && r.Compression != Block {
			return true
		}
		if !bytes.Equal(s.take(int64(len(r.sync))), r.sync) {
			s.corrupt("the sync marker is not the header's")
		}
		if r.done = s.at >= r.end; r.Compression == Block {
			return !r.done && s.err == nil
		}
	}
	return false
}

func (r *Reader) checkSize(of string, size, limit int64) {
	if size > limit {
		r.src.fail(&Error{r.src.at, "the " + of + " is too large", true})
	}
}

func (r *Reader) readRecord() (key, value []byte) {
	s := &r.src
	length, keyLength := s.length(), s.length()
	keyLength = s.within(keyLength, length)
	if r.Compression == Record {
		r.checkSize("record", keyLength, r.maxRecord)
		key = s.take(keyLength)
		r.expand(&r.parts[values], length-keyLength, "record", r.maxRecord-keyLength)
		return key, r.parts[values].Bytes()
	}
	r.checkSize("record", length, r.maxRecord)
	record := s.take(length)
	if s.err != nil {
		return nil, nil
	}
	return record[:keyLength:keyLength], record[keyLength:]
}

// expand decompresses the next length bytes into dst, which may grow to limit.
func (r *Reader) expand(dst *bytes.Buffer, length int64, of string, limit int64) {
	s := &r.src
	if dst.Reset(); s.err != nil {
		return
	}
	r.packed, r.expanded = io.LimitedReader{R: s.in, N: length}, io.LimitedReader{R: r.decoder, N: limit + 1}
	err := r.decoder.Reset(&r.packed)
	if err == nil {
		_, err = dst.ReadFrom(&r.expanded)
	}
	s.check(err)
	if r.checkSize(of, int64(dst.Len()), limit); r.packed.N > 0 {
		s.corrupt("the %s data is %d bytes short", r.Codec.Name, r.packed.N)
	}
}

func (r *Reader) readBlock() {
	s := &r.src
	count, room := s.vlong(s.in), r.maxRecord+blockSlack
	for i := range r.parts {
		r.expand(&r.parts[i], s.vlength(), "block", room)
		room -= int64(r.parts[i].Len())
	}
	r.inBlock = s.within(count, int64(r.parts[keyLengths].Len()))
	r.checkBlockEnd()
}

func (r *Reader) fromBlock() (key, value []byte) {
	key, value = r.field(keyLengths, keys), r.field(valueLengths, values)
	r.inBlock--
	r.checkBlockEnd()
	return key, value
}

func (r *Reader) field(lengths, data int) []byte {
	length := r.src.within(r.src.vlong(&r.parts[lengths]), int64(r.parts[data].Len()))
	return r.parts[data].Next(int(length))[:length:length]
}

func (r *Reader) checkBlockEnd() {
	for i := 0; r.inBlock == 0 && i < blockParts; i++ {
		if r.parts[i].Len() > 0 {
			r.src.corrupt("a block holds more than its records")
		}
	}
}
