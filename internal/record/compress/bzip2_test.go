package compress_test

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/compress"
)

// Hadoop wrote the file.
func TestRandomisedBzip2(t *testing.T) {
	file, err := os.ReadFile("testdata/randomised.bz2")
	if err != nil || file[14]&0x80 == 0 {
		t.Fatalf("the file's block is not randomised, %v", err)
	}
	if got, err := expand("bzip2", string(file)); err != nil || got != strings.Repeat("the same again\n", 20_000) {
		t.Errorf("%d bytes, %v", len(got), err)
	}
}

func TestNoFlippedBitChangesBzip2Data(t *testing.T) {
	const text = "some text, with a ruuuuuuun in it\n"
	file := []byte(pack(t, "bzip2", text))
	for bit := range 8 * len(file) {
		damaged := bytes.Clone(file)
		damaged[bit/8] ^= 1 << (bit % 8)
		if got, err := expand("bzip2", string(damaged)); err == nil && got != text {
			t.Errorf("bit %d gave %q", bit, got)
		}
	}
}

type brokenFile struct{ err error }

func (f brokenFile) ReadAt([]byte, int64) (int, error) { return 0, f.err }

func TestBzip2RangeKeepsAStorageFailure(t *testing.T) {
	broken := brokenFile{errors.New("no disk")}
	for _, start := range []int64{0, 500} {
		if _, err := io.ReadAll(compress.NewBzip2Range(broken, 1000, start, 600)); !errors.Is(err, broken.err) {
			t.Errorf("from %d: %v", start, err)
		}
	}
}

// Our decoder must undo the encoder, and agree with the standard library where both succeed.
func FuzzBzip2(f *testing.F) {
	for _, text := range []string{"aaaa", "\x00\x00\x00\x00\x00b", strings.Repeat("c", 600), pack(f, "bzip2", "banana bandana")} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if got, err := expand("bzip2", pack(t, "bzip2", data)); err != nil || got != data {
			t.Fatalf("got %q, %v", got, err)
		}
		if got, err := expand("bzip2", data); err == nil && len(got) < maxExpanded {
			want, err := io.ReadAll(io.LimitReader(bzip2.NewReader(strings.NewReader(data)), maxExpanded))
			if err == nil && got != string(want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
