package rackfold

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
	"unsafe"
)

const asciiSpace = " \t\n\v\f\r"

// Words yields the parts of s between ASCII white space. It is [strings.FieldsSeq] without Unicode's
// other spaces, and several times faster.
func Words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; rest != ""; {
			starts, ends, overhang, scanned := scanWords(rest)
			for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
				if !yield(rest[bits.TrailingZeros64(starts) : bits.TrailingZeros64(ends)+overhang]) {
					return
				}
			}
			rest = rest[scanned:]
		}
	}
}

// scanWords finds the whole words in the first 64 bytes of s, as a bit at each one's start and end, so
// that no branch depends on a word's length. A word that fills all 64 ends overhang bytes after its bit.
func scanWords(s string) (starts, ends uint64, overhang, scanned int) {
	inWord := wordBits(s)
	starts, ends = inWord&^(inWord<<1), inWord<<1&^inWord
	switch {
	case inWord>>63 == 0:
		return starts, ends, 0, min(len(s), 64)
	case starts != 1:
		return starts, ends, 0, 63 - bits.LeadingZeros64(starts)
	}
	end := strings.IndexAny(s, asciiSpace)
	if end < 0 {
		end = len(s)
	}
	return 1, 1, end, end
}

// wordBits sets a bit for each of the first 64 bytes of s that is not white space.
func wordBits(s string) (inWord uint64) {
	data := unsafe.Slice(unsafe.StringData(s), min(len(s), 64))
	if len(data) < 8 {
		var padded [8]byte
		copy(padded[:], data)
		return wordBits8(padded[:]) & (1<<len(data) - 1)
	}
	last := len(data) - 8
	for at := 0; at < last; at += 8 {
		inWord |= wordBits8(data[at:]) << (at & 63)
	}
	return inWord | wordBits8(data[last:])<<(last&63)
}

// wordBits8 tests 8 bytes at once. With the top bits cleared, no sum carries into the next byte.
func wordBits8(data []byte) uint64 {
	const each = 0x0101010101010101
	bytes := binary.LittleEndian.Uint64(data)
	low := bytes & (0x7f * each)
	notBlank := (low ^ ' '*each) + 0x7f*each
	notControl := ^(low + (0x80-'\t')*each) | (low + (0x7f-'\r')*each)
	return (notBlank&notControl | bytes) & (0x80 * each) * 0x0002040810204081 >> 56
}
