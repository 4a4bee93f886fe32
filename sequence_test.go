package rackfold_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/rackfold/rackfold"
)

func roundTrip[K, V rackfold.Writable](t *testing.T, key K, val V) {
	t.Run(fmt.Sprintf("%T,%T", key, val), func(t *testing.T) {
		b := newBox(t)
		b.run(func(p *rackfold.Plan) {
			rackfold.WriteSequenceFile(rows(p, 1, func(int) (K, V) { return key, val }), b.in)
		})
		result := b.run(func(p *rackfold.Plan) { rackfold.SequenceFile[K, V](p, b.in).Keep("read") })
		var got []any
		b.Must(rackfold.Each(result, "read", func(key K, val V) error { got = append(got, key, val); return nil }))
		b.want("records", got, []any{key, val})
	})
}

func TestEachWritableComesBack(t *testing.T) {
	roundTrip(t, "é\x00\xff", []byte{0, '\n', 255})
	roundTrip(t, int8(-3), int16(-300))
	roundTrip(t, int32(math.MinInt32), int64(math.MaxInt64))
	roundTrip(t, -1, true)
	roundTrip(t, float32(-1.5), math.SmallestNonzeroFloat64)
	roundTrip(t, none{}, "")
}

func TestSequenceFilesSplitAndConvert(t *testing.T) {
	for _, compression := range []string{"none", "record", "block"} {
		t.Run(compression, func(t *testing.T) {
			b := newBox(t)
			const n = 20_000
			b.run(func(p *rackfold.Plan) {
				rackfold.WriteSequenceFile(rows(p, n, func(i int) (int32, float32) { return int32(i), float32(i) / 2 }), b.in,
					rackfold.Set("mapred.output.compress", "true"), rackfold.Set("mapred.output.compression.type", compression),
					rackfold.Set("mapred.output.compression.codec", "snappy"), rackfold.Set("io.seqfile.compress.blocksize", "9000"))
			})
			result := b.run(func(p *rackfold.Plan) { rackfold.SequenceFile[int, string](p, b.in).Sort("sort").WriteText(b.out) }, blockSize(50_000))
			b.WantOutput("out", lines(n, func(i int) string { return fmt.Sprintf("%d\t%.1f", i, float64(i)/2) }))
			b.want("it was split", maps(result) > 1, true)
			b.fails(`part-m-00000: it has IntWritable keys and FloatWritable values, which cannot be read as int16 and float64`,
				func(p *rackfold.Plan) { rackfold.SequenceFile[int16, float64](p, b.in).Discard() })
		})
	}
}
