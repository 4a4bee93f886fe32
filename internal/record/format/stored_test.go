package format_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

const pagePayload = 32<<10 - 6

// store writes a record of each length.
func store(lengths []int) (file []byte, size int64, all []string) {
	var data bytes.Buffer
	w := format.NewStoredWriter(&data)
	for i, length := range lengths {
		text := strings.Repeat(fmt.Sprint(i%10), length)
		key, value := text[:length/3], text[length/3:]
		_ = w.Add([]byte(key), []byte(value)) // a buffer cannot fail
		all = append(all, key+":"+value)
	}
	_ = w.Flush()
	return data.Bytes(), w.Size, all
}

func readStored(file []byte, size, splitSize int64) (all []string, err error) {
	splits, _ := format.Cut([]format.Split{{Path: "/in", Length: size, FileSize: size}}, every(splitSize))
	for _, split := range splits {
		in, err := format.ReadStored(bytes.NewReader(file), split)
		if err != nil {
			return nil, err
		}
		for _, record, ok := in.Next(); ok; _, record, ok = in.Next() {
			key, value := format.CutStored(record)
			all = append(all, string(key)+":"+string(value))
		}
		if in.Err() != nil {
			return nil, in.Err()
		}
	}
	return all, nil
}

// checkStored reads the records back, and then sees that a changed byte or a cut at damage loses none in silence.
func checkStored(t *testing.T, lengths []int, splitSize int64, damage int) {
	t.Helper()
	file, size, want := store(lengths)
	splitSize = max(splitSize, size/100, 1)
	if got, err := readStored(file, size, splitSize); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%v in splits of %d: got %d records, %v", lengths, splitSize, len(got), err)
	}
	damage %= len(file)
	changed := bytes.Clone(file)
	changed[damage] ^= 1
	for cause, file := range map[string][]byte{"checksum is wrong": changed, "cut off": file[:damage]} {
		got, err := readStored(file, size, splitSize)
		if err == nil && !slices.Equal(got, want) || err != nil && !strings.Contains(err.Error(), cause) {
			t.Fatalf("%v in splits of %d, damaged at %d: got %d records, %v; want %q", lengths, splitSize, damage, len(got), err, cause)
		}
	}
}

func TestStoredRecordsAreReadOnceOrNotAtAll(t *testing.T) {
	records.Seeds(t, 60, func(t *testing.T, random *rand.Rand) {
		lengths := make([]int, random.IntN(12))
		for i := range lengths {
			lengths[i] = []int{0, random.IntN(200), pagePayload - random.IntN(12), random.IntN(300_000)}[random.IntN(4)]
		}
		checkStored(t, lengths, []int64{pagePayload, 1 + random.Int64N(100_000), 1 << 30}[random.IntN(3)], random.Int())
	})
	for short := range 12 { // the second record, and its sizes, start on each side of a page's edge
		checkStored(t, []int{pagePayload - short, 300}, pagePayload, short)
		checkStored(t, []int{pagePayload - short}, pagePayload, short)
	}
}

func FuzzStored(f *testing.F) {
	f.Add([]byte{0, 3, 32, 255}, uint16(1000), uint32(40_000))
	f.Fuzz(func(t *testing.T, roots []byte, splitSize uint16, damage uint32) {
		var lengths []int
		for _, root := range roots[:min(len(roots), 16)] {
			lengths = append(lengths, int(root)*int(root))
		}
		checkStored(t, lengths, int64(splitSize), int(damage>>1))
	})
}

func TestASpoolGivesItsItemsAgainAndAgain(t *testing.T) {
	records.Seeds(t, 10, func(t *testing.T, random *rand.Rand) {
		spool := format.Spool{MaxBytes: random.IntN(100_000), Dir: t.TempDir()}
		for range 5 {
			var want []string
			for range random.IntN(30) {
				want = append(want, strings.Repeat(fmt.Sprint(len(want)), random.IntN(2)*random.IntN(20_000)))
				if err := spool.Add([]byte(want[len(want)-1])); err != nil {
					t.Fatal(err)
				}
			}
			for _, n := range []int{len(want), (len(want) + 1) / 2, len(want)} {
				var got []string
				err := spool.Each(func(item []byte) bool { got = append(got, string(item)); return len(got) < n || n == len(want) })
				if err != nil || !slices.Equal(got, want[:n]) || spool.Empty() != (want == nil) {
					t.Fatalf("got %d of %d items, %v", len(got), n, err)
				}
			}
			spool.Reset()
		}
		if left, err := os.ReadDir(spool.Dir); err != nil || len(left) > 0 {
			t.Errorf("it left %v, %v", left, err)
		}
	})
}
