//go:build hadoop

package writable

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/hadoop"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

func randomPayload(random *rand.Rand, t Type) (payload []byte) {
	n := int64(random.Uint64()) >> random.IntN(64)
	// The NaN is the one that Java writes. The rest are short, since Java may end a long one on another digit.
	f := []float64{0, math.Copysign(0, -1), math.Inf(-1), math.Float64frombits(0x7ff8 << 48), float64(n%1000) / 8, float64(n%1000) * 1e4, float64(n%2) / 1024}[random.IntN(7)]
	switch t {
	case Text, Bytes: // the edges of UTF-8
		edges := unhex("00 41 80 8f 90 9f a0 bf c0 c2 e0 e1 ed ef f0 f1 f4 f5 ff")
		for range random.IntN(7) {
			payload = append(payload, edges[random.IntN(len(edges))])
		}
		return payload
	case Typed:
		inner := []Type{Text, Bytes, Boolean, Byte, Int, Long, Float, Double}[random.IntN(8)]
		payload = []byte{mapCode, 0, 0, 0, 3}
		for range 6 {
			payload = inner.AppendTyped(payload, randomPayload(random, inner))
		}
		return payload
	case Boolean:
		return []byte{byte(n & 1)}
	case VInt:
		return AppendVLong(nil, int64(int32(n)))
	case VLong:
		return AppendVLong(nil, n)
	case Float:
		return binary.BigEndian.AppendUint32(nil, math.Float32bits(float32(f)))
	case Double:
		return binary.BigEndian.AppendUint64(nil, math.Float64bits(f))
	default:
		return binary.BigEndian.AppendUint64(nil, uint64(n))[8-fixedSizes[t]:]
	}
}

func TestRandomValuesAgreeWithHadoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var questions, ours []string
	for i := range 26_000 {
		typ := Type(i % int(types))
		a, b := randomPayload(random, typ), randomPayload(random, typ)
		questions = append(questions, fmt.Sprintf("%s;%x;%x\n", typ.Class(), typ.AppendSerialised(nil, a), typ.AppendSerialised(nil, b)))
		order := bytes.Compare(typ.AppendSortKey(nil, a), typ.AppendSortKey(nil, b))
		ours = append(ours, fmt.Sprintf("%d %d %x %x", typ.Hash(a), order, typ.AppendTyped(nil, a), Decoded(typ.AppendText(nil, a))))
	}
	box := sandbox.New(t, "questions", strings.Join(questions, ""))
	box.Must(hadoop.RunProgram(t.Context(), "testdata/Judge.java", box.Path("questions"), box.Path("answers")))
	theirs := strings.Split(box.Read("answers")[0], "\n")
	for i, got := range ours {
		if got != theirs[i] {
			t.Errorf("%q: we answer %s, and Hadoop %s", questions[i], got, theirs[i])
		}
	}
}
