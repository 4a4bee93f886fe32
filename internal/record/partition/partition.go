// Package partition decides which reducer gets an encoded key.
package partition

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rackfold/rackfold/internal/record/bytekey"
)

// Func returns a key's partition.
type Func func(key []byte) int

// Hash spreads keys evenly over n partitions.
func Hash(n int) Func {
	if n == 1 {
		return func([]byte) int { return 0 }
	}
	return func(key []byte) int {
		partition, _ := bits.Mul64(xxh3.Hash(key), uint64(n))
		return int(partition)
	}
}

// Ranges gives each key the number of sorted cuts that are not above it, so that the partitions, one
// after another, are in key order.
func Ranges(cuts [][]byte) Func {
	if len(cuts) == 0 {
		return Hash(1)
	}
	prefix := cuts[0][:bytekey.CommonPrefix(cuts[0], cuts[len(cuts)-1])]
	// Padded to a power of two, with at least one word that no key is above.
	words := slices.Repeat([]uint64{^uint64(0)}, 1<<bits.Len(uint(len(cuts))))
	for i, cut := range cuts {
		words[i] = bytekey.Word(cut[len(prefix):])
	}
	return func(key []byte) int {
		if len(prefix) > 0 && !bytes.HasPrefix(key, prefix) {
			if bytes.Compare(key, prefix) < 0 {
				return 0
			}
			return len(cuts)
		}
		word, below := bytekey.Word(key[len(prefix):]), 0
		for step := len(words) / 2; step > 0; step /= 2 {
			_, less := bits.Sub64(words[below+step-1], word, 0)
			below += step & -int(less) // no branch: the outcome is a coin toss
		}
		if words[below] != word {
			return below
		}
		for above := len(cuts); below < above; {
			middle := (below + above) / 2
			if words[middle] == word && bytes.Compare(cuts[middle], key) <= 0 {
				below = middle + 1
			} else {
				above = middle
			}
		}
		return below
	}
}
