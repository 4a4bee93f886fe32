// Package dataset generates the benchmark's seeded inputs.
package dataset

import (
	"bufio"
	"context"
	"io"
	"math/rand/v2"
	"strconv"

	"github.com/zeebo/xxh3"
)

// A Shape prepares a source of lines that depends on rng alone. Each call of
// the source appends one line, without its newline, to dst.
type Shape func(rng *rand.Rand) (appendLine func(dst []byte) []byte)

// Write writes whole lines to w until it has written at least size bytes.
func (s Shape) Write(ctx context.Context, w io.Writer, seed uint64, size int64) error {
	appendLine := s(rand.New(rand.NewPCG(seed, 0)))
	out := bufio.NewWriterSize(w, 1<<20)
	var line []byte
	for ; size > 0; size -= int64(len(line)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		line = append(appendLine(line[:0]), '\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// between draws evenly from lo to hi, both included.
func between(rng *rand.Rand, lo, hi int) int { return lo + rng.IntN(hi-lo+1) }

// pick draws evenly from choices.
func pick[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }

// ids names each number by its hash, which scatters neighbours over the whole key range.
func ids(rng *rand.Rand) (appendID func(dst []byte, number uint64) []byte) {
	seed := rng.Uint64()
	return func(dst []byte, number uint64) []byte {
		return strconv.AppendUint(dst, xxh3.HashStringSeed(strconv.FormatUint(number, 10), seed), 36)
	}
}

// appendRandom appends n bytes drawn evenly from lo to hi.
func appendRandom(dst []byte, rng *rand.Rand, n int, lo, hi byte) []byte {
	// One draw makes four bytes; 16 bits for each keep the bias negligible.
	choices := uint64(hi-lo) + 1
	var bits uint64
	for i := range n {
		if i%4 == 0 {
			bits = rng.Uint64()
		}
		dst = append(dst, lo+byte(bits&0xffff*choices>>16))
		bits >>= 16
	}
	return dst
}
