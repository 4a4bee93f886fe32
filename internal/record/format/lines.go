package format

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/rackfold/rackfold/internal/record/compress"
)

const byteOrderMark = "\xef\xbb\xbf"

// TooLarge completes "the record is", for one over maxRecord bytes.
func TooLarge(maxRecord int) string {
	return fmt.Sprintf("over the limit of %d bytes, about a sixth of a task's memory; raise mapreduce.map.memory.mb and mapreduce.reduce.memory.mb", maxRecord)
}

// lines reads delimited records. As in Hadoop a split owns those that start after its first byte, up
// to and including the byte after its last; the split at 0 also owns the first.
type lines struct {
	window
	scanned int // no line ends between pos and here
	nextCR  int // the first CR from scanned on, or len(buf); stale if below scanned

	delimiter  []byte
	quotes     *quoteState // of a CSV file, in whose quotes no line ends
	maxRecord  int
	skipLength int64
	skipped    *int64
}

func newLines(w *window, start int64, layout Layout, quotes *quoteState, skipped *int64) (*lines, error) {
	r := &lines{window: *w, nextCR: -1, quotes: quotes, maxRecord: layout.MaxRecord, skipLength: math.MaxInt64, skipped: skipped}
	if layout.Delimiter != "" {
		r.delimiter = []byte(layout.Delimiter)
	}
	if layout.SkipLength > 0 {
		r.skipLength = layout.SkipLength
	}
	if r.base == 0 {
		r.checkStart(layout)
	}
	for more := start > 0; more && r.offset() <= start; {
		more = r.discardLine()
	}
	return r, r.err
}

// wideLine is a first line of ASCII with a NUL after, or before, every character.
var wideLine = regexp.MustCompile(`^(([\t\r -~]\x00)+\n\x00|(\x00[\t\r -~])+\x00\n)`)

func isUTF16(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) || wideLine.Match(start)
}

func (r *lines) checkStart(layout Layout) {
	if r.more(); r.quotes != nil {
		r.quotes = r.quotes.atFileStart(r.buf)
	}
	if r.delimiter == nil && isUTF16(r.buf) {
		r.refuse(0, "this is UTF-16 text, which cannot be cut into lines by bytes; convert it with: iconv -f UTF-16 -t UTF-8")
	}
	if codec := compress.StartedBy(r.buf); codec != nil && layout.RefuseCompressed {
		r.refuse(0, "this is %s data, but a codec goes by a file's name; add %s to that", codec.Name, codec.Suffix)
	}
}

func (r *lines) Next() (offset int64, line []byte, ok bool) {
	for {
		if offset = r.offset(); offset > r.limit || r.err != nil {
			return r.finish()
		}
		end, next := r.findEnd()
		if r.quotes != nil {
			end, next = r.passQuoted(end, next)
		}
		if next < 0 {
			if r.err != nil || r.needMore(offset) {
				continue
			}
			if end, next = len(r.buf), len(r.buf); end == r.pos {
				return r.finish()
			}
		}
		line = r.buf[r.pos:end]
		length := next - r.pos
		r.pos, r.scanned = next, next
		if offset == 0 {
			if line = bytes.TrimPrefix(line, []byte(byteOrderMark)); len(line) == 0 && end == next {
				return r.finish()
			}
		}
		switch {
		case int64(length) >= r.skipLength:
			*r.skipped++
		case len(line) > r.maxRecord:
			r.refuseLong(offset)
		default:
			return offset, line, true
		}
	}
}

// needMore deals with a line that does not end in the buffer. It is false if the input ends there.
func (r *lines) needMore(offset int64) bool {
	switch {
	case r.eof:
		return false
	case int64(len(r.buf)-r.pos) >= r.skipLength && len(r.buf)-r.pos > len(byteOrderMark):
		*r.skipped++
		r.discardLine()
	case r.scanned-r.pos > r.maxRecord+len(byteOrderMark):
		if r.skipLength == math.MaxInt64 {
			r.refuseLong(offset)
		} else if r.discardTo(math.MaxInt64); r.offset()-offset >= r.skipLength {
			*r.skipped++
		} else if r.err == nil {
			r.refuseLong(offset)
		}
	default:
		r.more()
	}
	return true
}

func (r *lines) refuseLong(offset int64) {
	r.refuse(offset, "the line is %s, or skip such lines with mapreduce.input.linerecordreader.line.maxlength", TooLarge(r.maxRecord))
}

// findEnd returns where the current line ends and the next starts, or -1 if the buffer does not tell.
func (r *lines) findEnd() (end, next int) {
	if r.delimiter != nil {
		if i := bytes.Index(r.buf[r.scanned:], r.delimiter); i >= 0 {
			return r.scanned + i, r.scanned + i + len(r.delimiter)
		}
		r.scanned = max(r.scanned, len(r.buf)-len(r.delimiter)+1)
		return -1, -1
	}
	// Most files have no CR, and one search of the buffer shows it.
	if r.nextCR < r.scanned {
		r.nextCR = len(r.buf)
		if i := bytes.IndexByte(r.buf[r.scanned:], '\r'); i >= 0 {
			r.nextCR = r.scanned + i
		}
	}
	cr := r.nextCR
	if i := bytes.IndexByte(r.buf[r.scanned:cr], '\n'); i >= 0 {
		return r.scanned + i, r.scanned + i + 1
	}
	switch {
	case cr+1 < len(r.buf) && r.buf[cr+1] == '\n':
		return cr, cr + 2
	case cr+1 < len(r.buf), cr < len(r.buf) && r.eof:
		return cr, cr + 1
	}
	r.scanned = cr
	return -1, -1
}

// passQuoted takes what findEnd gave, and goes on to the first end that is outside quotes.
func (r *lines) passQuoted(end, next int) (int, int) {
	for ; ; end, next = r.findEnd() {
		if from, to := int(r.quotes.at-r.base), max(next, r.scanned); from < to {
			r.quotes.scan(r.buf[from:to])
		}
		if r.quotes.overlong {
			r.refuse(r.quotes.opened, "a quoted field is not closed within %d bytes: close it, or raise rackfold.csv.field.maxlength%s", r.quotes.maxField, noQuotesHint)
			return -1, -1
		}
		if next < 0 || !r.quotes.inside {
			return end, next
		}
		r.scanned = next
	}
}

func (r *lines) more() {
	r.scanned, r.nextCR = r.scanned-r.pos, -1
	r.fill(r.maxRecord + len(r.delimiter) + readSize)
}

// discardLine passes one line without holding it. It is false if no line of this split can follow.
func (r *lines) discardLine() bool { return r.discardTo(r.limit) }

func (r *lines) discardTo(limit int64) bool {
	for r.err == nil {
		end, next := r.findEnd()
		if r.quotes != nil {
			_, next = r.passQuoted(end, next)
		}
		if next >= 0 {
			r.pos, r.scanned = next, next
			return true
		}
		if r.eof {
			r.scanned = len(r.buf)
		}
		if r.pos = r.scanned; r.eof || r.offset() > limit {
			break
		}
		r.more()
	}
	return false
}

// scanStart returns an offset from which a search finds the same delimiters as one from the file's
// start, including any that ends after start.
//
// A delimiter that overlaps itself makes this matter: in three newlines, "\n\n" is the first two. Any
// offset that no occurrence straddles will do, so step back over occurrences until there is none.
func scanStart(file *Input, start int64, delimiter []byte) (int64, error) {
	reach := int64(len(delimiter) - 1)
	var chunk []byte
	var chunkAt int64
	for start > 0 && reach > 0 {
		from, to := max(start-reach, 0), min(start+reach, file.split.FileSize)
		if chunk == nil || from < chunkAt {
			chunkAt = max(from-int64(min(4*len(chunk), readSize)), 0)
			chunk = make([]byte, to-chunkAt)
			if _, err := io.ReadFull(io.NewSectionReader(file, chunkAt, to-chunkAt), chunk); err != nil {
				return 0, err
			}
		}
		straddling := bytes.Index(chunk[from-chunkAt:to-chunkAt], delimiter)
		if straddling < 0 {
			break
		}
		start = from + int64(straddling)
	}
	return start, nil
}
