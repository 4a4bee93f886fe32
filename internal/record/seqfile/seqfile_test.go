package seqfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/record/seqfile"
)

const text = "org.apache.hadoop.io.Text"

type pair struct{ key, value string }

// headers has every kind of file.
func headers() []seqfile.Header {
	all := []seqfile.Header{{KeyClass: text, ValueClass: text}}
	for _, name := range []string{"deflate", "gzip", "zstd", "snappy", "lz4", "bzip2"} {
		for _, compression := range []seqfile.Compression{seqfile.Record, seqfile.Block} {
			all = append(all, seqfile.Header{KeyClass: text, ValueClass: text, Compression: compression, Codec: compress.Named(name)})
		}
	}
	return all
}

func name(h seqfile.Header) string {
	if h.Codec == nil {
		return "none"
	}
	return []string{seqfile.Record: "record-", seqfile.Block: "block-"}[h.Compression] + h.Codec.Name
}

func write(t testing.TB, h seqfile.Header, blockSize int, pairs []pair) []byte {
	t.Helper()
	var file bytes.Buffer
	w := seqfile.NewWriter(&file, h, blockSize)
	for _, p := range pairs {
		if err := w.Append([]byte(p.key), []byte(p.value)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// read returns the records of the splits that the cuts make.
func read(file []byte, maxRecord int, cuts ...int) (pairs []pair, err error) {
	start := 0
	for _, end := range append(cuts, len(file)) {
		r, err := seqfile.NewReader(bytes.NewReader(file), int64(len(file)), int64(start), int64(end), maxRecord)
		if err != nil {
			return pairs, err
		}
		for _, key, value, ok := r.Next(); ok; _, key, value, ok = r.Next() {
			pairs = append(pairs, pair{string(key), string(value)})
		}
		if start = end; r.Err() != nil {
			return pairs, r.Err()
		}
	}
	return pairs, nil
}

func every(size, end int) (cuts []int) {
	for cut := size; cut < end; cut += size {
		cuts = append(cuts, cut)
	}
	return cuts
}

func noise(random *rand.Rand, limit int) string {
	data := make([]byte, random.IntN(limit)*random.IntN(2))
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return string(data)
}

var few = []pair{{"a", "one"}, {"", ""}, {"bb", strings.Repeat("two", 50)}, {"\xff\xff\xff\xff", "\xff\xff\xff\xff"}, {"c", ""}}

func TestEachRecordOnceAtEverySplitSize(t *testing.T) {
	for seed, h := range headers() {
		t.Run(name(h), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			var many []pair
			for range 60 {
				many = append(many, pair{noise(random, 16_000), noise(random, 3000)})
			}
			for _, pairs := range [][]pair{nil, few, many} {
				file := write(t, h, 1+random.IntN(1+100*len(pairs)), pairs)
				plans := [][]int{nil, every(1+len(file)/200, len(file)), every(1+random.IntN(len(file)), len(file))}
				// A cut at each byte of the last sync.
				if sync := bytes.LastIndex(file, []byte("\xff\xff\xff\xff")); sync > 0 {
					plans = append(plans, every(1, min(sync+22, len(file)))[sync-2:])
				}
				for _, cuts := range plans {
					if got, err := read(file, 1<<20, cuts...); err != nil || !slices.Equal(got, pairs) {
						t.Fatalf("cut at %v: %d of %d records, %v", cuts, len(got), len(pairs), err)
					}
				}
			}
		})
	}
}

func TestOutputRepeats(t *testing.T) {
	for _, h := range headers() {
		first, second := write(t, h, 10, few), write(t, h, 10, few)
		r, err := seqfile.NewReader(bytes.NewReader(first), int64(len(first)), 0, 1, 1)
		if err != nil || r.Header != h || !bytes.Equal(first, second) {
			t.Errorf("%s: %v", name(h), err)
		}
	}
}

func TestAFileInsideAnother(t *testing.T) {
	h := headers()[0]
	inner := write(t, h, 0, []pair{{"a", strings.Repeat("x", 200_000)}, {"b", "c"}})
	pairs := []pair{{"inner", string(inner)}, {"d", "e"}}
	if got, err := read(write(t, h, 0, pairs), 1<<20, 1000); err != nil || !slices.Equal(got, pairs) {
		t.Errorf("%d records, %v", len(got), err)
	}
}

// Nothing marks the end of a file, so a cut between two records or blocks cannot be told.
func TestACutOffFileFails(t *testing.T) {
	for _, h := range headers() {
		file, whole := write(t, h, 1, few), map[int]bool{}
		for n := range few {
			whole[len(write(t, h, 1, few[:n]))] = true
		}
		for size := 1; size < len(file); size++ {
			_, err := read(file[:size], 1<<20, size/2+1)
			if _, failed := errors.AsType[*seqfile.Error](err); failed == whole[size] {
				t.Fatalf("%s cut to %d of %d bytes: %v", name(h), size, len(file), err)
			}
		}
	}
}

func TestMetadataIsPassed(t *testing.T) {
	file := bytes.Replace(write(t, headers()[0], 0, few), []byte("Text\x00\x00\x00\x00\x00\x00"), []byte("Text\x00\x00\x00\x00\x00\x02\x01k\x02vv\x00\x00"), 1)
	if got, err := read(file, 1<<20, every(7, len(file))...); err != nil || !slices.Equal(got, few) {
		t.Errorf("%q, %v", got, err)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	block := string(write(t, headers()[2], 1, few))
	sync := strings.LastIndex(block, "\xff\xff\xff\xff")
	for file, want := range map[string]string{
		"a":                           "offset 0: this is not a SequenceFile",
		"plain text\n":                "offset 0: this is not a SequenceFile",
		"SEQ\x04" + block[4:]:         "its version byte is 4",
		block[:len(block)-1] + "\x00": "checksum",
		strings.Replace(block, "DefaultCodec", "UnknownCodec", 1): `UnknownCodec", which cannot be read`,
		block[:sync+4] + "??" + block[sync+6:]:                    fmt.Sprintf("offset %d: the SequenceFile is cut off or corrupt: the sync marker", sync),
	} {
		if _, err := read([]byte(file), 1<<20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheLimitOnRecords(t *testing.T) {
	for _, h := range headers() {
		file := write(t, h, 1000, few)
		if _, err := read(file, 152); err != nil {
			t.Errorf("%s: %v", name(h), err)
		}
		_, err := read(file, 151)
		if fault, ok := errors.AsType[*seqfile.Error](err); !ok || !fault.TooLarge {
			t.Errorf("%s: %v", name(h), err)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, h := range headers() {
		f.Add(write(f, h, 4, few), uint16(150))
	}
	f.Fuzz(func(t *testing.T, file []byte, cut uint16) {
		for _, cuts := range [][]int{nil, {min(int(cut)+1, len(file))}} {
			_, err := read(file, 1000, cuts...)
			if _, ok := errors.AsType[*seqfile.Error](err); err != nil && !ok {
				t.Fatal(err)
			}
		}
	})
}
