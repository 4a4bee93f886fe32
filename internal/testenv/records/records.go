// Package records makes and compares the records that the record path's tests use.
package records

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/bytekey"
	"github.com/rackfold/rackfold/internal/record/run"
)

// Pair is a record that a test may keep.
type Pair struct{ Key, Value string }

// Random returns n records, each with its own value. Their keys are the awkward kind: they repeat, are
// prefixes of each other, hold 00 and ff, and share prefixes of any length.
func Random(random *rand.Rand, n int) []Pair {
	const alphabet = "\x00\x01ab\xff"
	prefixes := []int{0, 0, 5, 6, 7, 8, 12, 30, 300}
	if n < 200 {
		prefixes = append(prefixes, 49_130, 50_000) // around the last column of a code
	}
	prefix := strings.Repeat("p", prefixes[random.IntN(len(prefixes))])
	longest, letters := 1+random.IntN(20), 1+random.IntN(len(alphabet))
	pairs := make([]Pair, n)
	for i := range pairs {
		key := []byte(prefix)
		if random.IntN(200) == 0 {
			key = key[:random.IntN(len(key)+1)]
		}
		for range random.IntN(longest + 1) {
			key = append(key, alphabet[random.IntN(letters)])
		}
		pairs[i] = Pair{string(key), fmt.Sprint(i, strings.Repeat("v", random.IntN(3)*random.IntN(100)))}
	}
	return pairs
}

// Sorted returns a stably sorted copy.
func Sorted(pairs []Pair) []Pair {
	return slices.SortedStableFunc(slices.Values(pairs), func(a, b Pair) int { return strings.Compare(a.Key, b.Key) })
}

type source struct {
	pairs    []Pair
	previous []byte
}

// Source yields sorted pairs.
func Source(pairs []Pair) run.Source { return &source{pairs: pairs} }

func (s *source) Err() error { return nil }

func (s *source) Next() *run.Record {
	if len(s.pairs) == 0 {
		return nil
	}
	key := []byte(s.pairs[0].Key)
	record := &run.Record{Key: key, Value: []byte(s.pairs[0].Value), Code: run.CodeAfter(key, bytekey.CommonPrefix(s.previous, key))}
	s.pairs, s.previous = s.pairs[1:], key
	return record
}

// Drain reads all of src, and checks each record's code.
func Drain(t testing.TB, src run.Source) []Pair {
	t.Helper()
	var pairs []Pair
	var previous []byte
	for record := src.Next(); record != nil; record = src.Next() {
		if want := run.CodeAfter(record.Key, bytekey.CommonPrefix(previous, record.Key)); record.Code != want {
			t.Fatalf("record %d has code %x, want %x", len(pairs), record.Code, want)
		}
		pairs, previous = append(pairs, Pair{string(record.Key), string(record.Value)}), slices.Clone(record.Key)
	}
	if err := src.Err(); err != nil {
		t.Fatal(err)
	}
	return pairs
}

// Read drains a segment.
func Read(t testing.TB, segment run.Segment) []Pair {
	t.Helper()
	reader, err := segment.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	return Drain(t, reader)
}

// Equal fails the test at the first difference.
func Equal(t testing.TB, got, want []Pair) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("record %d is %.60q, want %.60q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d records, want %d", len(got), len(want))
	}
}

// Joiner is a combiner that joins a key's values with commas, inside the given marks. With no marks it
// is associative; with some, the result shows just where it ran.
func Joiner(before, after string) run.Combiner {
	return func(in *run.Groups, out *run.Writer) error {
		for first := in.NextKey(); first != nil; first = in.NextKey() {
			joined := run.Record{Key: slices.Clone(first.Key), Code: first.Code}
			var values []string
			for value, ok := in.NextValue(); ok; value, ok = in.NextValue() {
				values = append(values, string(value))
			}
			joined.Value = []byte(before + strings.Join(values, ",") + after)
			out.Append(&joined)
		}
		return nil
	}
}

// Joined is what Joiner with no marks makes of sorted pairs.
func Joined(pairs []Pair) []Pair {
	var joined []Pair
	for start, end := 0, 0; start < len(pairs); start = end {
		var values []string
		for ; end < len(pairs) && pairs[end].Key == pairs[start].Key; end++ {
			values = append(values, pairs[end].Value)
		}
		joined = append(joined, Pair{pairs[start].Key, strings.Join(values, ",")})
	}
	return joined
}

// Seeds runs test once for each seed from 0 to n-1.
func Seeds(t *testing.T, n int, test func(t *testing.T, random *rand.Rand)) {
	for seed := range uint64(n) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}
