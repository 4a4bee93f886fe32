package dataset

import (
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Words is lines of 6 to 17 words, drawn by Zipf (s = 1.07) from a million
// random words of 3 to 10 letters, the common ones short.
func Words(rng *rand.Rand) func([]byte) []byte { return sentences(rng, vocabulary(rng, 1_000_000)) }

// WorldWords is the same in Cyrillic, Greek, Devanagari and Chinese letters, of two or three bytes each.
func WorldWords(rng *rand.Rand) func([]byte) []byte {
	words := vocabulary(rng, 1_000_000)
	for i, word := range words {
		first := pick(rng, []rune("аαक一"))
		words[i] = strings.Map(func(letter rune) rune { return first + letter - 'a' }, word)
	}
	return sentences(rng, words)
}

func sentences(rng *rand.Rand, words []string) func([]byte) []byte {
	ranks := rand.NewZipf(rng, 1.07, 1, uint64(len(words)-1))
	return func(dst []byte) []byte {
		for range between(rng, 6, 17) {
			dst = append(append(dst, words[ranks.Uint64()]...), ' ')
		}
		return dst[:len(dst)-1]
	}
}

// vocabulary returns distinct words, commonest first. The longest allowed
// grows by a letter each time the rank quadruples.
func vocabulary(rng *rand.Rand, size int) []string {
	words := make([]string, 0, size)
	seen := make(map[string]bool, size)
	for len(words) < size {
		longest := min(10, 3+bits.Len(uint(len(words)))/2)
		word := string(appendRandom(nil, rng, between(rng, 3, longest), 'a', 'z'))
		if !seen[word] {
			seen[word] = true
			words = append(words, word)
		}
	}
	return words
}

// Logs is lines of URL, Unix time and size, separated by tabs. The URLs share
// their first 30 bytes, and repeat by Zipf (s = 1.02) over 5 million.
func Logs(rng *rand.Rand) func([]byte) []byte {
	appendURL := urls(rng)
	return func(dst []byte) []byte {
		dst = appendUnixTime(append(appendURL(dst), '\t'), rng)
		return strconv.AppendInt(append(dst, '\t'), rng.Int64N(100_000), 10)
	}
}

func urls(rng *rand.Rand) (appendURL func([]byte) []byte) {
	ranks := rand.NewZipf(rng, 1.02, 1, 5_000_000-1)
	appendPage := ids(rng)
	return func(dst []byte) []byte {
		return appendPage(append(dst, "https://www.example.com/pages/"...), ranks.Uint64())
	}
}

// firstTime is the Unix time at which every log starts.
const firstTime = 1_700_000_000

func appendUnixTime(dst []byte, rng *rand.Rand) []byte {
	const month = 30 * 24 * 60 * 60
	return strconv.AppendInt(dst, firstTime+rng.Int64N(month), 10)
}
