package run_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

func write(t testing.TB, compression run.Compression, partitions ...[]records.Pair) []run.Segment {
	t.Helper()
	var data bytes.Buffer
	file, err := run.Write(&data, compression, len(partitions), func(p int, w *run.Writer) error {
		return w.Copy(records.Source(partitions[p]), nil, &run.Tally{})
	})
	if err != nil || file.Size() != int64(data.Len()) {
		t.Fatalf("wrote %d bytes, described %d, error %v", data.Len(), file.Size(), err)
	}
	segments := make([]run.Segment, len(partitions))
	for p := range segments {
		segments[p] = file.Segment(p)
		segments[p].Data = data.Bytes()
	}
	return segments
}

func TestSegmentsReadBack(t *testing.T) {
	records.Seeds(t, 30, func(t *testing.T, random *rand.Rand) {
		huge := strings.Repeat("h", 1<<20+1)
		partitions := [][]records.Pair{
			records.Sorted(records.Random(random, random.IntN(5000))),
			nil,
			records.Sorted(append(records.Random(random, 50), records.Pair{Key: "a", Value: huge}, records.Pair{Key: huge}, records.Pair{Key: huge})),
			{{}, {}},
		}
		for p, segment := range write(t, run.Compression(random.IntN(3)), partitions...) {
			records.Equal(t, records.Read(t, segment), partitions[p])
		}
	})
}

func TestCompressionShrinksText(t *testing.T) {
	pairs := slices.Repeat([]records.Pair{{Key: "k", Value: "the same few words"}}, 10_000)
	for _, compression := range []run.Compression{run.S2, run.Zstd} {
		if segment := write(t, compression, pairs)[0]; segment.Stored > segment.Raw/10 {
			t.Errorf("compression %d stored %d of %d bytes", compression, segment.Stored, segment.Raw)
		}
	}
}

func TestEveryDamageIsNoticed(t *testing.T) {
	pairs := records.Sorted(records.Random(rand.New(rand.NewPCG(1, 1)), 200))[:20]
	for compression := range run.Compression(3) {
		good := write(t, compression, pairs)[0]
		for at := range good.Data {
			flipped, cut := good, good
			flipped.Data, cut.Data = slices.Clone(good.Data), good.Data[:at]
			flipped.Data[at] ^= 1 << (at % 8)
			for _, bad := range []run.Segment{flipped, cut} {
				if _, err := bad.Verify(); !errors.Is(err, run.ErrCorrupt) {
					t.Fatalf("compression %d, damage at %d: got %v", compression, at, err)
				}
			}
		}
	}
}

func TestSwappedBlocksAreNoticed(t *testing.T) {
	value := strings.Repeat("v", run.BlockSize)
	segment := write(t, run.Uncompressed, []records.Pair{{Key: "a", Value: value}, {Key: "b", Value: value}})[0]
	half := len(segment.Data) / 2
	segment.Data = slices.Concat(segment.Data[half:], segment.Data[:half])
	if _, err := segment.Verify(); !errors.Is(err, run.ErrCorrupt) {
		t.Fatalf("got %v", err)
	}
}

func TestIndexHasHadoopsLayout(t *testing.T) {
	index := run.Index{{Offset: 0, Raw: 2, Stored: 6}}.Encode()
	entry := "0000000000000000" + "0000000000000002" + "0000000000000006"
	if got := hex.EncodeToString(index[:24]); got != entry || binary.BigEndian.Uint64(index[24:]) != uint64(crc32.ChecksumIEEE(index[:24])) {
		t.Fatalf("got %x", index)
	}
	if extent, err := run.Locate(index, 0); err != nil || extent.Stored != 6 {
		t.Errorf("got %v, %v", extent, err)
	}
	if _, err := run.Locate(index, 1); err == nil {
		t.Error("found a partition past the end")
	}
	index[23]++
	if _, err := run.Locate(index, 0); !errors.Is(err, run.ErrCorrupt) {
		t.Errorf("a damaged index gave %v", err)
	}
}

func TestGroupsSkipUnreadValues(t *testing.T) {
	groups := run.NewGroups(records.Source([]records.Pair{{Value: "0"}, {Key: "a", Value: "1"}, {Key: "a", Value: "2"}, {Key: "b", Value: "3"}}))
	var seen string
	for first := groups.NextKey(); first != nil; first = groups.NextKey() {
		value, _ := groups.NextValue()
		seen += string(first.Key) + string(value)
	}
	if seen != "0a1b3" || groups.Keys != 3 || groups.Records != 4 {
		t.Fatalf("saw %q in %d keys and %d records", seen, groups.Keys, groups.Records)
	}
}

// FuzzReader gives the payload a right checksum, so that it reaches the decoders behind it.
func FuzzReader(f *testing.F) {
	for compression := range run.Compression(3) {
		data := write(f, compression, slices.Repeat([]records.Pair{{Key: "key", Value: "value"}}, 20))[0].Data
		f.Add(data[13:], binary.LittleEndian.Uint32(data[4:]), data[8])
	}
	f.Fuzz(func(t *testing.T, payload []byte, raw uint32, compression byte) {
		header := append(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(payload))), raw), compression)
		sum := crc32.Checksum(slices.Concat(header, payload), crc32.MakeTable(crc32.Castagnoli))
		data := append(binary.LittleEndian.AppendUint32(header, sum), payload...)
		reader, _ := run.Segment{Data: data, Extent: run.Extent{Stored: int64(len(data))}, LargestBlock: 1 << 20}.Open()
		for more := true; more; {
			more = reader.Next() != nil
		}
		if err := reader.Err(); err != nil && !errors.Is(err, run.ErrCorrupt) {
			t.Fatalf("not marked as corruption: %v", err)
		}
	})
}
