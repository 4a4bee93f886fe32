package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dsnet/compress/bzip2"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/storage"
)

// bzipped makes a stream of each text, in blocks of 100 kB.
func bzipped(t testing.TB, texts ...string) string {
	var file bytes.Buffer
	for _, text := range texts {
		w, err := bzip2.NewWriter(&file, &bzip2.WriterConfig{Level: 1})
		if err == nil {
			_, err = w.Write([]byte(text))
		}
		if err = errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return file.String()
}

func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%d\r\n", i)
	}
	return text.String()
}

// checkBzip2 returns how many splits had lines.
func checkBzip2(t *testing.T, file, text string, size int64, layout format.Layout) (busy int) {
	t.Helper()
	bySplit, skipped, err := readSplits("/in.bz2", file, size, layout)
	want, wantSkipped := plainLines(text, layout)
	got := slices.Concat(bySplit...)
	if err != nil || skipped != wantSkipped || !slices.EqualFunc(got, want, func(a, b line) bool { return a.text == b.text }) {
		t.Fatalf("%.80q with %+v in splits of %d: %d of %d lines, %d of %d skipped, %v", text, layout, size, len(got), len(want), skipped, wantSkipped, err)
	}
	return len(slices.DeleteFunc(bySplit, func(lines []line) bool { return len(lines) == 0 }))
}

// Short streams put the edges of blocks everywhere, also inside a CRLF or a delimiter.
func TestBzip2GivesEachLineOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		texts := make([]string, 1+random.IntN(6))
		for i := range texts {
			for range random.IntN(3) * random.IntN(12) {
				texts[i] += []string{"a", "b", "ab", "\r", "\n", "\r\n", bom}[random.IntN(7)]
			}
		}
		layout := format.Layout{
			Delimiter:  []string{"", "", "", "a", "ab", "aab", "\r\n", "aa", "aba"}[random.IntN(9)],
			SkipLength: int64(random.IntN(2) * (4 + random.IntN(8))),
		}
		file := bzipped(t, texts...)
		for _, size := range []int{1 + random.IntN(4), 1 + random.IntN(len(file))} {
			checkBzip2(t, file, strings.Join(texts, ""), int64(size), layout)
		}
	}
}

func TestBzip2OfSeveralBlocks(t *testing.T) {
	text := numbered(40_000) + strings.Repeat("a line of several blocks", 10_000) + "\n" + numbered(5000)
	file := bzipped(t, text)
	for _, size := range []int64{7001, 30_000} {
		if busy := checkBzip2(t, file, text, size, format.Layout{}); busy < 2 {
			t.Errorf("%d splits of %d bytes had lines", busy, size)
		}
	}
}

func TestBzip2OfLongRuns(t *testing.T) {
	text := strings.Repeat(strings.Repeat("x", 100_000)+"\n", 10)
	file := bzipped(t, text)
	checkBzip2(t, file, text, int64(len(file)/2), format.Layout{Delimiter: "\n"})
}

// A block lists the bytes that it uses as bitmaps, so the choice of bytes can spell a marker.
func TestBzip2MarkerInsideABlock(t *testing.T) {
	for _, marker := range []string{"\x31\x41\x59\x26\x53\x59", "\x17\x72\x45\x38\x50\x90"} {
		text := "\n"
		for bit := range 48 {
			if marker[bit/8]<<(bit%8)&0x80 != 0 {
				text += string(rune('@'+bit)) + "\n"
			}
		}
		file := bzipped(t, text, text, text)
		if found := strings.Count(bitsOf(file), bitsOf(marker)); found != 6 {
			t.Fatalf("the file has %d markers, and should have three true and three false", found)
		}
		for size := range int64(40) {
			checkBzip2(t, file, text+text+text, 1+5*size, format.Layout{})
		}
	}
}

func bitsOf(data string) (bits string) {
	for _, b := range []byte(data) {
		bits += fmt.Sprintf("%08b", b)
	}
	return bits
}

func TestDamagedBzip2NamesItsFile(t *testing.T) {
	first := bzipped(t, numbered(10))
	file := first + bzipped(t, numbered(20))
	damaged := []string{"plain text, in fact, and some more of it", file + "trailing"}
	for size := 1; size < len(file); size++ {
		if size != len(first) {
			damaged = append(damaged, file[:size])
		}
	}
	for _, stream := range []int{0, len(first)} {
		for _, at := range []int{0, 3, 4, 9, 10, 13, 45} { // the header, the marker, the CRC, the data
			damaged = append(damaged, file[:stream+at]+string([]byte{^file[stream+at]})+file[stream+at+1:])
		}
	}
	for _, data := range damaged {
		for _, size := range []int64{3, 50, 1 << 20} {
			_, _, err := readSplits("/in.bz2", data, size, format.Layout{})
			if bad, ok := errors.AsType[*format.BadInputError](err); !ok || bad.Path != "/in.bz2" {
				t.Fatalf("%q in splits of %d: %v", data, size, err)
			}
		}
	}
}

func TestBzip2SplitsOnlyAsLines(t *testing.T) {
	for _, kind := range []format.Kind{format.CSV, format.Fixed, format.Streams} {
		if wholes, err := format.Wholes([]storage.Info{{Path: "/in.bz2", Size: 100}}, kind); err != nil || !wholes[0].Sequential {
			t.Errorf("kind %d: %v, %v", kind, wholes, err)
		}
	}
}

func TestATrialOfBzip2GetsItsShare(t *testing.T) {
	const count = 3000
	file := bzipped(t, numbered(count))
	wholes, _ := splitFiles([]storage.Info{{Path: "/in.bz2", Size: int64(len(file))}}, 1<<20)
	seen := map[string]bool{}
	for _, split := range format.Trial(wholes, 0.1) {
		in, err := format.Open(memoryStore{data: file}, split, format.Layout{MaxRecord: 100})
		if err != nil {
			t.Fatal(err)
		}
		for _, record, ok := in.Next(); ok; _, record, ok = in.Next() {
			if seen[string(record)] {
				t.Errorf("%s came twice", record)
			}
			seen[string(record)] = true
		}
		if in.Close(); in.Err() != nil {
			t.Fatal(in.Err())
		}
	}
	if len(seen) < count/20 || len(seen) > count/5 {
		t.Errorf("a tenth of %d lines was %d", count, len(seen))
	}
}

// Splits must agree with one pass over the file, whenever that succeeds.
func FuzzBzip2Splits(f *testing.F) {
	f.Add(bzipped(f, "a\r", "\nb\n", "", "c"), "", uint8(9))
	f.Add(bzipped(f, numbered(30)), "\r\n", uint8(20))
	f.Fuzz(func(t *testing.T, file, delimiter string, size uint8) {
		layout := format.Layout{Delimiter: delimiter, MaxRecord: 1 << 20}
		whole, _, wholeErr := readSplits("/in.bz2", file, 1<<30, layout)
		parts, _, err := readSplits("/in.bz2", file, int64(size)+1+int64(len(file)/20), layout)
		same := slices.EqualFunc(slices.Concat(parts...), slices.Concat(whole...), func(a, b line) bool { return a.text == b.text })
		if wholeErr == nil && (err != nil || !same) {
			t.Fatalf("got %.80v, %v\nwant %.80v", parts, err, whole)
		}
	})
}
