// Package run reads and writes runs: sorted, checksummed sequences of records.
//
// A run file holds one run per partition, called a segment. docs/formats.md gives the layout.
package run

import "github.com/rackfold/rackfold/internal/record/bytekey"

// Record is one key and value, on loan until the next call to its Source.
type Record struct {
	Key, Value []byte
	// Code places Key after the key before it in the same Source; the first follows the empty key.
	Code Code
}

// Source yields records in key order.
type Source interface {
	// Next returns nil at the end, and after a failure.
	Next() *Record
	Err() error
}

// Code is an offset-value code. Keys are cut into columns of 6 bytes, and a key's code names the first
// column in which it differs from a smaller base key, with its bytes there.
//
// Two keys with one base sort as their codes do, unless the codes are equal. So a merge compares
// single words, and never looks at a shared prefix twice.
//
// From the top: 13 bits that fall as the column rises, the column's bytes, and 3 bits for their count.
type Code uint64

const (
	// Repeat is the code of a key equal to its base.
	Repeat Code = 0
	// End sorts after the code of every key.
	End = ^Code(0)

	columnWidth = 6
	columnShift = 8*columnWidth + 3
	// lastColumn stands for all the rest of a very long key, and carries no bytes.
	lastColumn = 1<<13 - 3
)

// CodeAfter returns the code of key, given that it shares exactly its first shared bytes with a base
// that is not larger.
func CodeAfter(key []byte, shared int) Code {
	if shared == len(key) {
		return Repeat
	}
	return codeAt(key, min(uint(shared)/columnWidth, lastColumn))
}

func codeAt(key []byte, column uint) Code {
	if column == lastColumn {
		return 1 << columnShift
	}
	rest := key[column*columnWidth:]
	return Code(uint64(lastColumn+1-column)<<columnShift | bytekey.Word(rest)>>16<<3 | uint64(min(len(rest), columnWidth)))
}

func (c Code) column() uint { return lastColumn + 1 - uint(c>>columnShift) }

// Compare orders two keys that have the same code c, which is neither Repeat nor End. It also returns
// the code of the larger key, with the smaller one as its base.
func (c Code) Compare(a, b []byte) (order int, larger Code) {
	known := int(c.column()) * columnWidth
	shared := known + bytekey.CommonPrefix(a[known:], b[known:])
	switch {
	case shared == len(a) && shared == len(b):
		return 0, Repeat
	case shared == len(a) || shared < len(b) && a[shared] < b[shared]:
		return -1, CodeAfter(b, shared)
	default:
		return 1, CodeAfter(a, shared)
	}
}
