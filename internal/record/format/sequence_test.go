package format_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/seqfile"
	"github.com/rackfold/rackfold/internal/storage"
)

func countPairs(name, data string, maxRecord int) (pairs int, err error) {
	wholes, err := format.Wholes([]storage.Info{{Path: name, Size: int64(len(data))}}, format.Sequence)
	if err != nil {
		return 0, err
	}
	splits, _ := format.Cut(wholes, every(50_000))
	for _, split := range splits {
		in, err := format.Open(memoryStore{data: data}, split, format.Layout{Kind: format.Sequence, MaxRecord: maxRecord})
		if err != nil {
			return 0, err
		}
		for in.Sequence != nil {
			if _, _, _, ok := in.Sequence.Next(); !ok {
				break
			}
			pairs++
		}
		if in.Close(); in.Err() != nil {
			return 0, in.Err()
		}
	}
	return pairs, nil
}

func TestSequenceInput(t *testing.T) {
	var buf bytes.Buffer
	w := seqfile.NewWriter(&buf, seqfile.Header{KeyClass: "K", ValueClass: "V"}, 0)
	for range 300 {
		_ = w.Append([]byte("k"), make([]byte, 999)) // Close reports it
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	file := buf.String()
	for _, name := range []string{"/in", "/in.gz", "/in.lzo"} {
		for data, want := range map[string]int{file: 300, "": 0} {
			if pairs, err := countPairs(name, data, 1000); err != nil || pairs != want {
				t.Errorf("%s gave %d of %d pairs, %v", name, pairs, want, err)
			}
		}
	}
	for _, c := range []struct {
		data      string
		maxRecord int
		want      string
	}{
		{"text\n", 1000, "/in, offset 0: this is not a SequenceFile"},
		{file[:1500], 1000, "/in, offset 1038: the SequenceFile is cut off or corrupt"},
		{file, 999, "/in, offset 30: the record is too large: over the limit of 999 bytes"},
	} {
		_, err := countPairs("/in", c.data, c.maxRecord)
		if _, ok := errors.AsType[*format.BadInputError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
