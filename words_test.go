package rackfold_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rackfold/rackfold"
)

func checkWords(t rapid.TB, text string) {
	want := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
	if got := slices.Collect(rackfold.Words(text)); !slices.Equal(got, want) {
		t.Fatalf("Words(%q) = %q, want %q", text, got, want)
	}
}

// The places cover each lane of the 8 bytes that are tested at once, and the edges of the 64.
func TestWordsWithEveryByteInEveryPlace(t *testing.T) {
	for char := range 256 {
		for at := range 131 {
			for _, after := range []int{0, 1, 70} {
				checkWords(t, strings.Repeat("a", at)+string([]byte{byte(char)})+strings.Repeat("\xff", after))
			}
		}
	}
}

func TestWordsOfAnyLengths(t *testing.T) {
	stretch := rapid.Custom(func(t *rapid.T) string {
		char := rapid.SampledFrom([]string{" ", "\t", "\r", "a", "\x00", "\xa0", "\u0085", "\u2003"}).Draw(t, "char")
		return strings.Repeat(char, rapid.IntRange(1, 140).Draw(t, "length"))
	})
	rapid.Check(t, func(t *rapid.T) { checkWords(t, strings.Join(rapid.SliceOf(stretch).Draw(t, "text"), "")) })
}

func TestWordsStopsWhenTheLoopDoes(t *testing.T) {
	calls := 0
	rackfold.Words(strings.Repeat("a ", 100))(func(string) bool { calls++; return false })
	if calls != 1 {
		t.Errorf("got %d calls", calls)
	}
}
