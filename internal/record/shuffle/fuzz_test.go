package shuffle

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/rackfold/rackfold/internal/ids"
)

func FuzzSegmentHeader(f *testing.F) {
	want := MapOutput{Attempt: ids.Attempt{Task: ids.Task{Kind: ids.Map}}, Size: 1000}
	f.Add(segmentHeader{want.Attempt.String(), 10, 20, 0}.encode())
	f.Fuzz(func(t *testing.T, answer []byte) {
		extent, err := new(Shuffle).readHeader(bufio.NewReader(bytes.NewReader(answer)), want)
		if err == nil && (extent.Stored < 0 || extent.Stored > want.Size) {
			t.Errorf("%+v passes for a part of %d bytes", extent, want.Size)
		}
	})
}
