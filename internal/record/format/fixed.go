package format

// fixed reads records of one length. A split owns those that start inside it.
type fixed struct {
	window
	length int
}

func newFixed(w *window, layout Layout) (Records, error) {
	if layout.RecordLength > layout.MaxRecord {
		w.refuse(w.base, "records of %d bytes are %s", layout.RecordLength, TooLarge(layout.MaxRecord))
	}
	return &fixed{*w, layout.RecordLength}, w.err
}

func (r *fixed) Next() (offset int64, record []byte, ok bool) {
	if offset = r.offset(); offset >= r.limit {
		return r.finish()
	}
	for len(r.buf)-r.pos < r.length {
		if left := len(r.buf) - r.pos; r.eof && left > 0 && r.err == nil {
			r.refuse(offset, "the last record has %d bytes, but records have %d; the file is cut off, or its records have another length", left, r.length)
		}
		if r.eof || r.err != nil {
			return r.finish()
		}
		r.fill(r.length)
	}
	r.pos += r.length
	return offset, r.buf[r.pos-r.length : r.pos], true
}
