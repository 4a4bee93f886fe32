package format_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

func csvLayout(maxField int) format.Layout {
	return format.Layout{Kind: format.CSV, Dialect: format.Dialect{NoHeader: true}, Columns: []string{"a", "b", "c"}, MaxField: int64(maxField), MaxRecord: 1 << 30}
}

// plainRows is the rule, written for one pass over a whole file. longest is the longest quoted field,
// less its closing quote.
func plainRows(data string) (rows []line, longest int) {
	for start, at := 0, len(data)-len(strings.TrimPrefix(data, bom)); at < len(data); start = at {
		from := at
		for fieldStart := true; at < len(data) && data[at] != '\n' && data[at] != '\r'; {
			if opened := at; fieldStart && data[at] == '"' {
				for at < len(data) && data[at] == '"' {
					for at++; at < len(data) && data[at] != '"'; {
						at++
					}
					longest, at = max(longest, at-opened), min(at+1, len(data))
				}
				fieldStart = false
			} else {
				fieldStart = data[at] == ','
				at++
			}
		}
		rows = append(rows, line{int64(start), data[from:at]})
		if at++; strings.HasPrefix(data[at-1:], "\r\n") {
			at++
		}
	}
	return rows, longest
}

func checkRows(t *testing.T, data string, size int64, maxField int) {
	t.Helper()
	bySplit, _, err := readSplits("/in", data, size, csvLayout(maxField))
	want, longest := plainRows(data)
	got := slices.Concat(bySplit...)
	if longest > maxField && (err == nil || !strings.Contains(err.Error(), "not closed within")) || longest <= maxField && (err != nil || !slices.Equal(got, want)) {
		t.Fatalf("%.200q in splits of %d, with a field of %d and a limit of %d: %v\n got %d rows, %.40v\nwant %d rows, %.40v",
			data, size, longest, maxField, err, len(got), got[:min(len(got), 9)], len(want), want[:min(len(want), 9)])
	}
}

func pick(random *rand.Rand, n int, pieces ...string) string {
	var text strings.Builder
	for range n {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestEachRowIsReadOnceAtEverySplitSize(t *testing.T) {
	records.Seeds(t, 150, func(t *testing.T, random *rand.Rand) {
		data := pick(random, 1, "", bom) + pick(random, random.IntN(30), `"`, `"`, `""`, ",", "a", "\n", "\n", "\r", "\r\n")
		maxField := 1 + random.IntN(40)
		for size := range int64(len(data)) {
			checkRows(t, data, size+1, maxField)
		}
	})
}

// These files are long enough that a split must guess the state of the quotes from the bytes before it.
func TestRowsFarFromTheFilesStart(t *testing.T) {
	records.Seeds(t, 40, func(t *testing.T, random *rand.Rand) {
		maxField := []int{100, 4090, 9000, 70_000}[random.IntN(4)]
		var data string
		for len(data) < 150_000 {
			switch random.IntN(5) {
			case 0:
				data += strings.Repeat("no,quotes,here\n", random.IntN(1500))
			case 1:
				data += strings.Repeat(pick(random, 1, "5\",a,b\n", "\"\",\"\",\"\"\n", "\"\n\",\",\",\"\n\"\n", "\"a\",b,c\r\n"), random.IntN(1000))
			default: // a field that looks like rows, up to the limit
				unit := pick(random, 1, "a,b,c\n", "\"\"", "\"\",\"\"\n", "\r\n")
				field := strings.Repeat(unit, (maxField-3)/len(unit))
				data += `a,"` + field + strings.Repeat("x", maxField-1-len(field)-random.IntN(3)) + "\",c\n"
			}
		}
		for _, limit := range []int{maxField, maxField - 1} {
			checkRows(t, data, 3000+random.Int64N(9000), limit)
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add("a,\"b\n\"\"c\",d\r\n5\",e\n", uint16(3), uint16(100), uint16(0))
	f.Add("\"\n\",\",\",x\n", uint16(999), uint16(5), uint16(900))
	f.Fuzz(func(t *testing.T, piece string, size, maxField, repeats uint16) {
		data := strings.Repeat(piece, 1+int(repeats)%(1+20_000/(len(piece)+1)))
		if mayBeUTF16(data) {
			return
		}
		checkRows(t, data, int64(int(size)+1+len(data)/50), int(maxField)+1)
	})
}

func TestCellsAgreeWithEncodingCSV(t *testing.T) {
	records.Seeds(t, 100, func(t *testing.T, random *rand.Rand) {
		var theirs strings.Builder
		var ours []byte
		w := csv.NewWriter(&theirs)
		w.UseCRLF = random.IntN(2) == 0
		for range 10 {
			var row [3]string
			for i := range row {
				row[i] = pick(random, random.IntN(4), `"`, ",", "\n", "\r\n", " ", "é")
			}
			_ = w.Write(row[:]) // cannot fail
			ours, _ = format.Dialect{Separator: ','}.AppendRow(ours, len(row), func(dst []byte, i int) []byte { return append(dst, row[i]...) })
		}
		w.Flush()
		want, _ := csv.NewReader(strings.NewReader(theirs.String())).ReadAll()
		if got, err := csv.NewReader(strings.NewReader(string(ours))).ReadAll(); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("we wrote %q, %v; want %q", got, err, want)
		}
		size := int64(theirs.Len())
		in, err := format.Open(memoryStore{data: theirs.String()}, format.Split{Path: "/in", Length: size, FileSize: size}, csvLayout(100))
		if err != nil {
			t.Fatal(err)
		}
		defer in.Close()
		for _, cells := range want {
			_, row, _ := in.Next()
			if got, err := in.Table.Cells(row); err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", cells) {
				t.Fatalf("%q: got %q, %v; want %q", row, got, err, cells)
			}
		}
	})
}
