// Package bytekey compares byte strings a machine word at a time.
package bytekey

import (
	"encoding/binary"
	"math/bits"
)

// Word returns the first 8 bytes of b, padded with zeros, as a number that sorts as they do.
func Word(b []byte) uint64 {
	if cap(b) >= 8 {
		// Masking what lies past the length avoids a branch on it, which could not be predicted.
		return binary.BigEndian.Uint64(b[:8]) &^ (^uint64(0) >> (uint(len(b)) * 8))
	}
	var word uint64
	for i, c := range b {
		word |= uint64(c) << (56 - 8*uint(i))
	}
	return word
}

// CommonPrefix returns how many leading bytes a and b share.
func CommonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	readable := min(cap(a), cap(b))
	a, b = a[:readable], b[:readable]
	i := 0
	for ; i < n && i+8 <= readable; i += 8 {
		if differ := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); differ != 0 {
			return min(n, i+bits.TrailingZeros64(differ)/8)
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return min(n, i)
}
