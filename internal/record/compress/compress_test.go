package compress_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/compress"
)

const maxExpanded = 8 << 20

var names = []string{"deflate", "gzip", "zstd", "snappy", "lz4", "bzip2"}

func pack(t testing.TB, name, text string) string {
	t.Helper()
	var file bytes.Buffer
	w, err := compress.Named(name).NewWriter(&file)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func expand(name, file string) (string, error) {
	r, err := compress.Named(name).NewReader(strings.NewReader(file))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(r, maxExpanded))
	return string(text), err
}

// sample takes several chunks, of which some do not compress.
func sample() string {
	noise := make([]byte, 280_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return string(noise) + strings.Repeat("the same again\n", 20_000)
}

func TestConcatenatedStreamsAreReadThrough(t *testing.T) {
	for _, name := range names {
		var file, want string
		for _, text := range []string{"", "a", "", sample(), "b"} {
			file, want = file+pack(t, name, text), want+text
		}
		if got, err := expand(name, file); err != nil || got != want {
			t.Errorf("%s gave %d of %d bytes, %v", name, len(got), len(want), err)
		}
	}
}

func TestACutOffFileFails(t *testing.T) {
	for _, name := range names {
		first := pack(t, name, strings.Repeat("one\n", 30))
		file := first + pack(t, name, "two\n")
		for size := 1; size < len(file); size++ {
			if _, err := expand(name, file[:size]); (err == nil) != (size == len(first)) {
				t.Errorf("%s cut to %d of %d bytes: %v", name, size, len(file), err)
			}
		}
		if _, err := expand(name, file+"trailing text"); err == nil {
			t.Errorf("%s dropped what follows its end", name)
		}
	}
}

func TestFalseLengthsFail(t *testing.T) {
	for _, name := range []string{"snappy", "lz4"} {
		chunk := pack(t, name, "hello")[4:]
		for _, file := range []string{
			"\x00\x00\x00\x04" + chunk,
			"\x7f\xff\xff\xff" + chunk,
			"\x80\x00\x00\x05" + chunk,
			"\x00\x00\x00\x05\x00\x00\x00\x00",
			"\x00\x00\x00\x05\x7f\xff\xff\xffabc",
			"\x7f\xff\xff\xff\x00\x00\x00\x06\xff\xff\xff\xff\x07\x00",
		} {
			if got, err := expand(name, file); err == nil {
				t.Errorf("%s read %q as %q", name, file, got)
			}
		}
	}
}

func TestFramedFormatsAreRefused(t *testing.T) {
	for file, name := range map[string]string{
		"\x04\x22\x4d\x18\x64\x40\xa7": "lz4",
		"\x02\x21\x4c\x18\x03\x00\x00": "lz4",
		"\xff\x06\x00\x00sNaPpY":       "snappy",
	} {
		if _, err := expand(name, file); !errors.Is(err, compress.ErrFramed) {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestLookups(t *testing.T) {
	for _, name := range names {
		codec := compress.Named(name)
		if bySuffix, err := compress.Of("/a" + strings.ToUpper(codec.Suffix)); err != nil || bySuffix != codec || compress.OfClass(codec.Class) != codec {
			t.Errorf("%s: %v", name, err)
		}
	}
	if compress.OfClass("org.apache.hadoop.io.compress.DeflateCodec") != compress.Named("deflate") || compress.OfClass("GzipCodec") != nil {
		t.Error("wrong codec for a class")
	}
}

func FuzzChunks(f *testing.F) {
	f.Add(pack(f, "snappy", strings.Repeat("ab", 40)))
	f.Add(pack(f, "lz4", strings.Repeat("ab", 40)))
	f.Fuzz(func(t *testing.T, data string) {
		for _, name := range []string{"snappy", "lz4"} {
			_, _ = expand(name, data) // it must only return
			if got, err := expand(name, pack(t, name, data)); err != nil || got != data {
				t.Fatalf("%s gave %q, %v", name, got, err)
			}
		}
	})
}
