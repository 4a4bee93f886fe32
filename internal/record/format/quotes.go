package format

import (
	"bytes"
	"io"
	"slices"
)

// quoteState follows a CSV file's quotes, to tell the line ends that end a row from those inside a
// field. A quote opens a field only at the field's start, so that 5" in the middle of one is text.
type quoteState struct {
	separator byte
	at        int64 // the offset of the next byte
	last      byte  // the byte before it
	inside    bool
	opened    int64 // the offset of the current or last field's opening quote
	closed    int64 // the offset after the last closing quote, where another makes the two a "" in the field
	// overlong is set once a quoted field has passed maxField bytes. It is then the one at opened.
	overlong bool
	maxField int64
}

// scan takes the next bytes.
func (q *quoteState) scan(data []byte) {
	for i := 0; !q.overlong; i++ {
		found := bytes.IndexByte(data[i:], '"')
		if found < 0 {
			break
		}
		i += found
		at, before := q.at+int64(i), q.last
		if i > 0 {
			before = data[i-1]
		}
		switch {
		case q.inside:
			q.inside, q.closed, q.overlong = false, at+1, at-q.opened > q.maxField
		case at == q.closed:
			q.inside = true
		case before == q.separator || before == '\n' || before == '\r':
			q.inside, q.opened = true, at
		}
	}
	if len(data) > 0 {
		q.at, q.last = q.at+int64(len(data)), data[len(data)-1]
	}
	q.overlong = q.overlong || q.inside && q.at-q.opened > q.maxField
}

// agrees reports whether the two will read all that follows alike.
func (q *quoteState) agrees(other *quoteState) bool {
	return q.inside == other.inside && (q.closed == q.at) == (other.closed == other.at)
}

// atFileStart returns the state before a file's first field. head is the file's first bytes.
func (q quoteState) atFileStart(head []byte) *quoteState {
	q.at, q.last, q.closed = 0, '\n', -1
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		q.at = int64(len(byteOrderMark))
	}
	return &q
}

// firstLookBack settles nearly every file in which some field is quoted.
const firstLookBack = 4 << 10

// quotesAt returns the state at an offset, exactly as a scan from the file's start would, without one.
//
// It starts a little earlier in every state that there is. Ordinary quoted fields soon make those
// agree. A state that needs an overlong field drops out: if it is the true one, the job fails anyway, in
// the split that owns that field. If they still differ, it starts from further back.
func quotesAt(file io.ReaderAt, offset int64, blank quoteState) (*quoteState, error) {
	pooled := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(pooled)
	read := func(from, to int64) ([]byte, error) {
		n, err := file.ReadAt(pooled[:min(to-from, readSize)], from)
		return pooled[:n], err
	}
	for back := int64(firstLookBack); ; back = nextLookBack(back, blank.maxField) {
		var states []*quoteState
		if from := offset - back; from <= int64(len(byteOrderMark)) {
			head, err := read(0, min(offset, int64(len(byteOrderMark))))
			if err != nil {
				return nil, err
			}
			states = append(states, blank.atFileStart(head))
		} else {
			before, err := read(from-1, from)
			if err != nil {
				return nil, err
			}
			outside := blank
			outside.at, outside.last, outside.opened, outside.closed = from, before[0], from, -1
			inside, justClosed := outside, outside
			inside.inside, justClosed.closed = true, from
			states = append(states, &outside, &inside, &justClosed)
		}
		for states[0].at < offset {
			data, err := read(states[0].at, offset)
			if err != nil {
				return nil, err
			}
			for _, state := range states {
				state.scan(data)
			}
		}
		possible := slices.DeleteFunc(slices.Clone(states), func(q *quoteState) bool { return q.overlong })
		if len(possible) == 0 {
			return states[0], nil
		}
		if !slices.ContainsFunc(possible, func(q *quoteState) bool { return !q.agrees(possible[0]) }) {
			// The latest opening never blames a field that is short enough.
			for _, state := range possible {
				possible[0].opened = max(possible[0].opened, state.opened)
			}
			return possible[0], nil
		}
	}
}

// nextLookBack stops once just past maxField, which settles a file with no quotes.
func nextLookBack(back, maxField int64) int64 {
	if back <= maxField {
		return min(16*back, maxField+firstLookBack)
	}
	return 4 * back
}
