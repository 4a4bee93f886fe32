package writable

import (
	"bytes"
	"encoding/hex"
	"math"
	"testing"
)

func TestVLongMatchesHadoop(t *testing.T) {
	for n, want := range map[int64]string{
		0: "00", 127: "7f", -112: "90", 128: "8f80", 256: "8e0100", -113: "8770",
		math.MaxInt64: "887fffffffffffffff", math.MinInt64: "807fffffffffffffff",
	} {
		encoded := AppendVLong(nil, n)
		if back, err := ReadVLong(bytes.NewReader(encoded)); hex.EncodeToString(encoded) != want || back != n || err != nil {
			t.Errorf("%d gave %x, and came back as %d, %v", n, encoded, back, err)
		}
	}
}
