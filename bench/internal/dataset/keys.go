package dataset

import (
	"bytes"
	"fmt"
	"math/rand/v2"
)

const lineBytes = 100

// keyed is 100-byte lines of a key, a tab and a random payload. It gives appendKey each line's number.
func keyed(appendKey func(dst []byte, rng *rand.Rand, number int64) []byte) Shape {
	return func(rng *rand.Rand) func([]byte) []byte {
		var number int64
		return func(dst []byte) []byte {
			end := len(dst) + lineBytes - 1
			dst = append(appendKey(dst, rng, number), '\t')
			number++
			return appendRandom(dst, rng, end-len(dst), '!', '~')
		}
	}
}

// Prefixed has keys of keyBytes, of which the first shared are one of three texts and the rest random.
func Prefixed(keyBytes, shared int) Shape {
	prefixes := [][]byte{bytes.Repeat([]byte("a/"), shared), bytes.Repeat([]byte("b/"), shared), bytes.Repeat([]byte("c/"), shared)}
	return keyed(func(dst []byte, rng *rand.Rand, _ int64) []byte {
		return appendRandom(append(dst, pick(rng, prefixes)[:shared]...), rng, keyBytes-shared, '!', '~')
	})
}

// These have printable keys of 10 bytes.
var (
	Lines  = keyed(func(dst []byte, rng *rand.Rand, _ int64) []byte { return appendRandom(dst, rng, 10, '!', '~') })
	Rising = keyed(func(dst []byte, _ *rand.Rand, number int64) []byte { return fmt.Appendf(dst, "%010d", number) })

	Falling = keyed(func(dst []byte, _ *rand.Rand, number int64) []byte {
		return fmt.Appendf(dst, "%010d", 9_999_999_999-number)
	})
	// OneHotKey has the same key on nine lines in ten.
	OneHotKey = keyed(func(dst []byte, rng *rand.Rand, _ int64) []byte {
		if rng.IntN(10) > 0 {
			return append(dst, "MMMMMMMMMM"...)
		}
		return appendRandom(dst, rng, 10, '!', '~')
	})
)

// LargeValues is lines of a random 10-byte key, a tab and 1 to 200 kB.
func LargeValues(rng *rand.Rand) func([]byte) []byte {
	return func(dst []byte) []byte {
		dst = append(appendRandom(dst, rng, 10, '!', '~'), '\t')
		return appendRandom(dst, rng, between(rng, 1000, 200_000), '!', '~')
	}
}

// DistinctWords is lines of three words of 32 hexadecimal digits. No word comes twice.
func DistinctWords(rng *rand.Rand) func([]byte) []byte {
	return func(dst []byte) []byte {
		for range 3 {
			dst = fmt.Appendf(dst, "%016x%016x ", rng.Uint64(), rng.Uint64())
		}
		return dst[:len(dst)-1]
	}
}
