package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/local"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

const bom = "\xef\xbb\xbf"

type line struct {
	offset int64
	text   string
}

// memoryStore holds one file.
type memoryStore struct {
	local.Store
	data string
}

type memoryFile struct{ *strings.Reader }

func (memoryFile) Close() error { return nil }

func (s memoryStore) Open(string) (storage.File, error) {
	return memoryFile{strings.NewReader(s.data)}, nil
}

func splitFiles(files []storage.Info, size int64) ([]format.Split, error) {
	wholes, err := format.Wholes(files, format.Lines)
	if err != nil {
		return nil, err
	}
	return format.Cut(wholes, every(size))
}

func every(size int64) func(format.Split) int64 { return func(format.Split) int64 { return size } }

// readSplits returns each split's lines, in input order.
func readSplits(name, data string, size int64, layout format.Layout) (bySplit [][]line, skipped int64, err error) {
	splits, err := splitFiles([]storage.Info{{Path: name, Size: int64(len(data))}}, size)
	if layout.MaxRecord == 0 {
		layout.MaxRecord = 1 << 30
	}
	bySplit = make([][]line, len(splits))
	for i, split := range splits {
		in, err := format.Open(memoryStore{data: data}, split, layout)
		if err != nil {
			return nil, 0, err
		}
		for offset, record, ok := in.Next(); ok; offset, record, ok = in.Next() {
			bySplit[i] = append(bySplit[i], line{offset, string(record)})
		}
		if in.Close(); in.Err() != nil {
			return nil, 0, in.Err()
		}
		skipped += in.Skipped
	}
	return bySplit, skipped, err
}

// plainLines is the rule, written for one pass over a whole file.
func plainLines(data string, layout format.Layout) (lines []line, skipped int64) {
	endings := []string{"\r\n", "\n", "\r"}
	if layout.Delimiter != "" {
		endings = []string{layout.Delimiter}
	}
	for start := 0; start < len(data) && data != bom; {
		end, ending := start, -1
		for ; end < len(data); end++ {
			if ending = slices.IndexFunc(endings, func(e string) bool { return strings.HasPrefix(data[end:], e) }); ending >= 0 {
				break
			}
		}
		text, next := data[start:end], end
		if ending >= 0 {
			next += len(endings[ending])
		}
		if start == 0 {
			text = strings.TrimPrefix(text, bom)
		}
		if layout.SkipLength > 0 && int64(next-start) >= layout.SkipLength {
			skipped++
		} else {
			lines = append(lines, line{int64(start), text})
		}
		start = next
	}
	return lines, skipped
}

func checkLines(t *testing.T, data string, size int64, layout format.Layout) {
	t.Helper()
	bySplit, skipped, err := readSplits("/in", data, size, layout)
	want, wantSkipped := plainLines(data, layout)
	if got := slices.Concat(bySplit...); err != nil || !slices.Equal(got, want) || skipped != wantSkipped {
		t.Fatalf("%.80q with %+v in splits of %d:\n got %.80v, %d skipped, %v\nwant %.80v, %d skipped",
			data, layout, size, got[:min(len(got), 20)], skipped, err, want[:min(len(want), 20)], wantSkipped)
	}
}

var delimiters = []string{"", "", "", "a", "\n\n", "aa", "aab", "aba", "abab", "\r\n", "aaa"}

func TestEachLineIsReadOnceAtEverySplitSize(t *testing.T) {
	pieces := []string{"a", "a", "b", "\n", "\n", "\r", "\r\n", "\x00", "\xd6\xd0", bom}
	records.Seeds(t, 600, func(t *testing.T, random *rand.Rand) {
		data, some := []string{"", bom}[random.IntN(2)], pieces[:1+random.IntN(len(pieces))]
		for range random.IntN(40) {
			data += some[random.IntN(len(some))]
		}
		layout := format.Layout{Delimiter: delimiters[random.IntN(len(delimiters))], SkipLength: random.Int64N(2) * random.Int64N(8)}
		for size := range int64(len(data) + 1) {
			checkLines(t, data, size+1, layout)
		}
	})
}

func TestLinesAcrossBufferEdges(t *testing.T) {
	records.Seeds(t, 40, func(t *testing.T, random *rand.Rand) {
		layout := format.Layout{Delimiter: delimiters[random.IntN(len(delimiters))], SkipLength: random.Int64N(2) * 100_000}
		var data strings.Builder
		for range 6 {
			// Aim an ending at the edge of a 128 KiB read.
			data.WriteString(strings.Repeat("x", (1+random.IntN(2))<<17-data.Len()%(1<<17)-random.IntN(2)))
			data.WriteString(strings.Repeat([]string{"\r\n", "\r", "\n", layout.Delimiter}[random.IntN(4)], 1+random.IntN(3000)))
		}
		checkLines(t, data.String(), 1<<30, layout)
		checkLines(t, data.String(), 50_000+random.Int64N(300_000), layout)
	})
}

// mayBeUTF16 covers what is refused as that.
func mayBeUTF16(data string) bool {
	start := data[:min(len(data), 2)]
	return start == "\xff\xfe" || start == "\xfe\xff" || strings.Contains(start, "\x00")
}

func FuzzLines(f *testing.F) {
	f.Add("0\x00\n\x00", "", uint8(168))
	f.Add(bom+"a\r\nb\n\n\nc", "\n\n", uint8(2))
	f.Fuzz(func(t *testing.T, data, delimiter string, size uint8) {
		if len(data) > 2000 || mayBeUTF16(data) || strings.ContainsAny(delimiter, "\xef\xbb\xbf\ufeff") {
			return
		}
		checkLines(t, data, int64(size)+1, format.Layout{Delimiter: delimiter})
	})
}

func TestALineOnABoundaryBelongsToTheEarlierSplit(t *testing.T) {
	bySplit, _, _ := readSplits("/in", "aaa\nbbb\nccc\n", 4, format.Layout{})
	if got := fmt.Sprint(bySplit); got != "[[{0 aaa} {4 bbb}] [{8 ccc}] []]" {
		t.Fatalf("got %s", got)
	}
}

func TestFixedLengthRecordsAtEverySplitSize(t *testing.T) {
	for size := range int64(13) {
		bySplit, _, err := readSplits("/in", "ab\ncd\re\x00f"+bom, size+1, format.Layout{Kind: format.Fixed, RecordLength: 3})
		if got, want := slices.Concat(bySplit...), []line{{0, "ab\n"}, {3, "cd\r"}, {6, "e\x00f"}, {9, bom}}; err != nil || !slices.Equal(got, want) {
			t.Fatalf("splits of %d gave %v, %v", size+1, got, err)
		}
	}
}

func compressed(t *testing.T, codec, text string) string {
	var data bytes.Buffer
	w, err := compress.Named(codec).NewWriter(&data)
	if err == nil {
		_, err = w.Write([]byte(text))
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestCompressedFilesAreReadWhole(t *testing.T) {
	for name, data := range map[string]string{
		"/in.GZ":      compressed(t, "gzip", "a\nb") + compressed(t, "gzip", "b\nc"),
		"/in.zst":     compressed(t, "zstd", "a\nb") + compressed(t, "zstd", "b\nc"),
		"/in.deflate": compressed(t, "deflate", "a\nbb\nc"),
	} {
		if bySplit, _, err := readSplits(name, data, 1, format.Layout{}); fmt.Sprint(bySplit) != "[[{0 a} {2 bb} {5 c}]]" {
			t.Errorf("%s gave %v, %v", name, bySplit, err)
		}
		if bySplit, _, err := readSplits(name, "", 1, format.Layout{}); fmt.Sprint(bySplit) != "[[]]" {
			t.Errorf("an empty %s gave %v, %v", name, bySplit, err)
		}
	}
}

func TestBadInputNamesFileAndOffset(t *testing.T) {
	long := "short\n" + strings.Repeat("x", 1<<20)
	gzipped := compressed(t, "gzip", long)
	for _, c := range []struct {
		name, data string
		layout     format.Layout
		want       string
	}{
		{"/in", long + "\n", format.Layout{MaxRecord: 300_000}, "/in, offset 6: the line is over the limit of 300000 bytes"},
		{"/in", long, format.Layout{MaxRecord: 300_000, SkipLength: 2 << 20}, "/in, offset 6: the line is over the limit"},
		{"/in", "short\nlonger\n", format.Layout{MaxRecord: 5}, "/in, offset 6: the line is over the limit"},
		{"/in", "abcdefg", format.Layout{Kind: format.Fixed, RecordLength: 3}, "/in, offset 6: the last record has 1 bytes"},
		{"/in", "\xff\xfea\x00", format.Layout{}, "/in, offset 0: this is UTF-16"},
		{"/in.gz", "plain text, in fact", format.Layout{}, "/in.gz, offset 0: not gzip data"},
		{"/in.gz", gzipped[:len(gzipped)-3], format.Layout{}, "the gzip data is cut off or corrupt"},
	} {
		_, _, err := readSplits(c.name, c.data, 1<<30, c.layout)
		if _, ok := errors.AsType[*format.BadInputError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAFileThatChangesSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, []byte("a\nb\nappended\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for planned, want := range map[int64]string{4: "ab <nil>", 100: "but had 100 bytes when the job started"} {
		got := ""
		in, err := format.Open(local.Store{}, format.Split{Path: path, Length: planned, FileSize: planned}, format.Layout{MaxRecord: 100})
		if err == nil {
			for _, record, ok := in.Next(); ok; _, record, ok = in.Next() {
				got += string(record)
			}
			in.Close()
			err = in.Err()
		}
		if got = fmt.Sprint(got, " ", err); !strings.Contains(got, want) {
			t.Errorf("planned at %d bytes, got %q, want %q", planned, got, want)
		}
	}
}
