package examples

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/rackfold/rackfold"
)

// TeraGenArgs are the arguments of TeraGen.
type TeraGenArgs struct {
	Rows Rows   `help:"how many records of 100 bytes; k, m, b and t multiply by a thousand and up"`
	Out  string `help:"the folder to write; it must not exist"`
}

// TeraGen writes the same records as Hadoop's, and counts the same checksum.
func TeraGen(p *rackfold.Plan, a TeraGenArgs) {
	rackfold.MapTask(p.Range(int64(a.Rows)), generate).Write(a.Out, rejoinRecord, rackfold.Set("mapreduce.job.name", "teragen"))
}

func generate(rows iter.Seq2[int64, struct{}], out *rackfold.Emitter[rackfold.View, rackfold.View]) error {
	checksum := out.Counter("org.apache.hadoop.examples.terasort.TeraGen$Counters", "CHECKSUM")
	var random uint128
	var record []byte
	for row := range rows {
		if record == nil {
			random = randomAfter(uint64(row))
		}
		random = random.times(multiplier).plus(increment)
		record = appendRecord(record[:0], random, uint64(row))
		checksum.Add(int64(crc32.ChecksumIEEE(record)))
		out.Emit(record[:teraKeySize], record[teraKeySize:])
	}
	return nil
}

// appendRecord writes a random key, the row's number in hex, and filler, between fixed marks.
func appendRecord(dst []byte, random uint128, row uint64) []byte {
	const hex = "0123456789ABCDEF"
	dst = binary.BigEndian.AppendUint64(dst, random.hi)
	dst = binary.BigEndian.AppendUint16(dst, uint16(random.lo>>48))
	dst = append(dst, "\x00\x110000000000000000"...)
	for shift := 60; shift >= 0; shift -= 4 {
		dst = append(dst, hex[row>>shift&15])
	}
	dst = append(dst, "\x88\x99\xaa\xbb"...)
	for shift := 44; shift >= 0; shift -= 4 {
		digit := hex[random.lo>>shift&15]
		dst = append(dst, digit, digit, digit, digit)
	}
	return append(dst, "\xcc\xdd\xee\xff"...)
}

// The generator steps from x to x*multiplier + increment, starting at 0.
var (
	multiplier = uint128{0x2360ed051fc65da4, 0x4385df649fccf645}
	increment  = uint128{0x4a696d4772617952, 0x4950202020202001}
)

// randomAfter jumps ahead by doubling the step, so that each map can start at its own row.
func randomAfter(steps uint64) (x uint128) {
	for a, c := multiplier, increment; steps > 0; steps >>= 1 {
		if steps&1 == 1 {
			x = x.times(a).plus(c)
		}
		a, c = a.times(a), c.times(a).plus(c)
	}
	return x
}

type uint128 struct{ hi, lo uint64 }

func (a uint128) plus(b uint128) uint128 {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return uint128{a.hi + b.hi + carry, lo}
}

func (a uint128) times(b uint128) uint128 {
	hi, lo := bits.Mul64(a.lo, b.lo)
	return uint128{hi + a.hi*b.lo + a.lo*b.hi, lo}
}

// Rows is a count that may be written as Hadoop's TeraGen takes it, such as 20m.
type Rows int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Rows) UnmarshalText(text []byte) error {
	digits := strings.TrimRight(string(text), "kmbt")
	unit := map[string]int64{"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}[string(text[len(digits):])]
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || unit == 0 || n < 0 || n > math.MaxInt64/unit {
		return fmt.Errorf("%q is not a number of rows, such as 1000 or 20m", text)
	}
	*r = Rows(n * unit)
	return nil
}
