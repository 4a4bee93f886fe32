package format

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
)

// A stored file holds encoded records between two jobs. It is a stream of records, each its size, its
// key's size, its key and its value, cut into pages. A page starts with its CRC-32C, and with where in
// it the first record starts, so that a reader can begin at any offset. Offsets and sizes are the
// stream's, and leave those headers out.
const (
	pageSize    = 32 << 10
	pageHeader  = 6
	pagePayload = pageSize - pageHeader
	noRecord    = math.MaxUint16
)

const storedCutOff = "an earlier step's result is cut off"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// StoredWriter writes a stored file. Its first failure sticks.
type StoredWriter struct {
	Size int64
	dst  io.Writer
	buf  []byte
	page int // where in buf the open page starts
	err  error
}

// NewStoredWriter starts a file. The caller ends it with Flush.
func NewStoredWriter(dst io.Writer) *StoredWriter {
	w := &StoredWriter{dst: dst}
	w.openPage()
	return w
}

// Add appends a record.
func (w *StoredWriter) Add(key, value []byte) error {
	if first := w.buf[w.page+4:]; binary.LittleEndian.Uint16(first) == noRecord {
		binary.LittleEndian.PutUint16(first, uint16(len(w.buf)-w.page-pageHeader))
	}
	var sizes [2 * binary.MaxVarintLen64]byte
	n := binary.PutUvarint(sizes[:], uint64(len(key)+len(value)))
	n += binary.PutUvarint(sizes[n:], uint64(len(key)))
	w.write(sizes[:n])
	w.write(key)
	w.write(value)
	return w.err
}

func (w *StoredWriter) write(data []byte) {
	w.Size += int64(len(data))
	for room := w.page + pageSize - len(w.buf); len(data) >= room; room = pagePayload {
		w.buf, data = append(w.buf, data[:room]...), data[room:]
		if w.sealPage(); len(w.buf) >= writeSize {
			w.drain()
		}
		w.openPage()
	}
	w.buf = append(w.buf, data...)
}

func (w *StoredWriter) openPage() {
	w.page = len(w.buf)
	w.buf = binary.LittleEndian.AppendUint16(append(w.buf, 0, 0, 0, 0), noRecord)
}

func (w *StoredWriter) sealPage() {
	binary.LittleEndian.PutUint32(w.buf[w.page:], crc32.Checksum(w.buf[w.page+4:], castagnoli))
}

func (w *StoredWriter) drain() {
	if w.err == nil {
		_, w.err = w.dst.Write(w.buf)
	}
	w.buf = w.buf[:0]
}

// Flush writes the last page.
func (w *StoredWriter) Flush() error {
	w.sealPage()
	w.drain()
	return w.err
}

// pages is a stored file's stream.
type pages struct {
	file   io.ReaderAt
	split  Split
	next   int64 // the offset of the next page's payload
	buf    []byte
	unread []byte
}

// load reads the next page, and returns where its first record starts.
func (p *pages) load() (first int, err error) {
	if p.next >= p.split.FileSize {
		return 0, io.EOF
	}
	page := p.buf[:pageHeader+min(p.split.FileSize-p.next, pagePayload)]
	if n, err := p.file.ReadAt(page, p.next/pagePayload*pageSize); n < len(page) {
		if errors.Is(err, io.EOF) { // which must not pass for the stream's end
			err = &BadInputError{p.split.Path, p.next, storedCutOff}
		}
		return 0, storageError{err}
	}
	if binary.LittleEndian.Uint32(page) != crc32.Checksum(page[4:], castagnoli) {
		return 0, storageError{&BadInputError{p.split.Path, p.next, "an earlier step's result has been damaged on the scratch disk: its checksum is wrong"}}
	}
	p.next, p.unread = p.next+pagePayload, page[pageHeader:]
	return int(binary.LittleEndian.Uint16(page[4:])), nil
}

func (p *pages) Read(dst []byte) (int, error) {
	if len(p.unread) == 0 {
		if _, err := p.load(); err != nil {
			return 0, err
		}
	}
	n := copy(dst, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

// CheckStored reads a whole stored file, whose records take size bytes, for its checksums.
func CheckStored(file io.ReaderAt, size int64) error {
	_, err := io.Copy(io.Discard, &pages{file: file, split: Split{FileSize: size}, buf: make([]byte, pageSize)})
	return err
}

// stored reads a stored file. A split owns the records that start inside it.
type stored struct {
	window
	start int64
}

// ReadStored returns a split's records, each of which CutStored takes apart.
func ReadStored(file io.ReaderAt, split Split) (Records, error) {
	p := &pages{file: file, split: split, next: split.Start / pagePayload * pagePayload, buf: make([]byte, pageHeader+min(split.FileSize, pagePayload))}
	r := &stored{window{path: split.Path, limit: split.End(), base: split.End(), src: p}, split.Start}
	for at := p.next; at < split.End(); at = p.next {
		first, err := p.load()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if first < len(p.unread) {
			r.base, p.unread = at+int64(first), p.unread[first:]
			break
		}
	}
	return r, nil
}

func (r *stored) Next() (offset int64, record []byte, ok bool) {
	for offset = r.offset(); offset < r.limit && r.err == nil; offset = r.offset() {
		unread, needed := r.buf[r.pos:], math.MaxInt
		if size, n := binary.Uvarint(unread); n > 0 {
			if _, m := binary.Uvarint(unread[n:]); m > 0 && size < math.MaxInt32 {
				needed = n + m + int(size)
			}
			if needed <= len(unread) {
				if r.pos += needed; offset < r.start {
					continue
				}
				return offset, unread[n:needed], true
			}
		}
		if r.eof {
			r.refuse(offset, storedCutOff)
		} else {
			r.fill(max(needed, len(unread)+1))
		}
	}
	return r.finish()
}

// CutStored returns the key and the value of a stored file's record.
func CutStored(record []byte) (key, value []byte) {
	size, n := binary.Uvarint(record)
	return record[n:][:size], record[n:][size:]
}
