package streaming

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func decodeAll(r receiving, stdout io.Reader, maxRecord int) (records [][2]string, err error) {
	err = r.decode(stdout, "stdout", maxRecord, func(key, value []byte) error {
		records = append(records, [2]string{string(key), string(value)})
		return nil
	})
	return records, err
}

func TestLinesAreCutAtTheLastKeyField(t *testing.T) {
	records, err := decodeAll(receiving{textProtocol, []byte("::"), 2}, strings.NewReader("a::b::c::d\r\na::b\r:::::\n\n\ufeffend"), 100)
	if want := [][2]string{{"a::b", "c::d"}, {"a::b", ""}, {"::", ":"}, {"", ""}, {"\ufeffend", ""}}; err != nil || !slices.Equal(records, want) {
		t.Errorf("got %q and %v, want %q", records, err, want)
	}
}

func TestBadOutputIsExplained(t *testing.T) {
	for _, c := range []struct {
		protocol
		stdout, want string
	}{
		{rawProtocol, "\x00\x00\x00\x01k", "offset 0: it ends inside a record"},
		{rawProtocol, "\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff", "offset 8: a length is -1"},
		{rawProtocol, "text" + strings.Repeat(" ", 200), "a record is "},
		{typedProtocol, "\x01a\x01b debug\n", "offset 4: 32 is no code of typed bytes"},
		{textProtocol, strings.Repeat("x", 4<<20), "stdout has a line "},
	} {
		if _, err := decodeAll(receiving{c.protocol, []byte("\t"), 1}, strings.NewReader(c.stdout), 100); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s %.20q gave %v, want %s", c.protocol, c.stdout, err, c.want)
		}
	}
}

func TestBinaryRecordsOutgrowTheBuffer(t *testing.T) {
	var stream []byte
	var want [][2]string
	for _, size := range []int{pipeSize - 11, 0, 3 * pipeSize, 1, pipeSize} {
		want = append(want, [2]string{"k", strings.Repeat("v", size)})
		stream = sending{protocol: rawProtocol}.encoder(rawProtocol.types())(stream, []byte("k"), bytes.Repeat([]byte("v"), size))
	}
	if got, err := decodeAll(receiving{protocol: rawProtocol}, bytes.NewReader(stream), 4*pipeSize); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d records and %v, want %d that match", len(got), err, len(want))
	}
}

var lineEnd = regexp.MustCompile(`\r\n?`)

// FuzzDecoders wants no byte lost or invented, however the pipe delivers them.
func FuzzDecoders(f *testing.F) {
	f.Add([]byte("a\tb\tc\r\n\r\xff\t"), uint8(1))
	f.Add([]byte("\x00\x00\x00\x01k\x00\x00\x00\x00"), uint8(0))
	f.Add([]byte("\x09\x01a\xff\x0a\x00\x00\x00\x01\x02\x01\x07\x00\x00\x00\x01x\x01"), uint8(2))
	f.Fuzz(func(t *testing.T, stream []byte, keyFields uint8) {
		for _, p := range []protocol{textProtocol, keyOnlyProtocol, rawProtocol, typedProtocol} {
			records, err := decodeAll(receiving{p, []byte("\t"), 1 + int(keyFields%3)}, iotest.OneByteReader(bytes.NewReader(stream)), 1<<24)
			encode, want := sending{protocol: p, separator: "\t"}.encoder(p.types()), stream
			var back []byte
			for _, record := range records {
				back = encode(back, []byte(record[0]), []byte(record[1]))
			}
			if p == textProtocol || p == keyOnlyProtocol {
				want = nil
				for line := range bytes.Lines(lineEnd.ReplaceAll(stream, []byte("\n"))) {
					if want = append(want, bytes.TrimSuffix(line, []byte("\n"))...); p == textProtocol && bytes.Count(line, []byte("\t")) <= int(keyFields%3) {
						want = append(want, '\t')
					}
					want = append(want, '\n')
				}
			}
			if !bytes.HasPrefix(want, back) || (err == nil) != (len(back) == len(want)) {
				t.Fatalf("%s gave %q and %v, want %q", p, back, err, want)
			}
		}
	})
}
