package examples

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"iter"
	"math/big"

	"github.com/rackfold/rackfold"
)

// TeraValidate checks that records are in key order, through the files in name order. Its report has
// Hadoop's checksum of them, and an error line for each split or boundary that is out of order.
func TeraValidate(p *rackfold.Plan, a Paths) {
	stretches := rackfold.MapTask(p.FixedLength(a.In, teraRecordSize), summarise)
	rackfold.Reduce("teravalidate", stretches, judge, rackfold.Reducers(1)).WriteText(a.Out)
	p.Check(func(result rackfold.Result) error {
		if n := result.Counter("TeraValidate", "Misordered records"); n > 0 {
			return fmt.Errorf("misorder: %d of the records sort before the one in front; the report in %s says where", n, a.Out)
		}
		return nil
	})
}

// stretch sums up one split.
type stretch struct {
	File        string
	Offset      int64
	First, Last [teraKeySize]byte
	Checksum    uint64 // a split would need 400 GB to overflow it
	Misorder    string // the first
}

func summarise(records iter.Seq2[int64, rackfold.View], out *rackfold.Emitter[struct{}, stretch]) error {
	var s stretch
	for offset, record := range records {
		key := [teraKeySize]byte(record)
		if s.File == "" {
			s.File, s.Offset, s.First = out.File(), offset, key
		} else if bytes.Compare(key[:], s.Last[:]) < 0 {
			out.Counter("TeraValidate", "Misordered records").Add(1)
			if s.Misorder == "" {
				s.Misorder = misorder(out.File(), offset, s.Last, key)
			}
		}
		s.Last = key
		s.Checksum += uint64(crc32.ChecksumIEEE(record))
	}
	if s.File != "" {
		out.Emit(struct{}{}, s)
	}
	return nil
}

// judge gets every stretch under one key, and so in input order.
func judge(_ struct{}, stretches *rackfold.Values[stretch], out *rackfold.Emitter[string, string]) error {
	var checksum big.Int
	var last [teraKeySize]byte
	var faults []string
	for s := range stretches.All() {
		if bytes.Compare(s.First[:], last[:]) < 0 {
			out.Counter("TeraValidate", "Misordered records").Add(1)
			faults = append(faults, misorder(s.File, s.Offset, last, s.First))
		}
		if s.Misorder != "" {
			faults = append(faults, s.Misorder)
		}
		last = s.Last
		checksum.Add(&checksum, new(big.Int).SetUint64(s.Checksum))
	}
	out.Emit("checksum", checksum.Text(16))
	for _, fault := range faults {
		out.Emit("error", fault)
	}
	return nil
}

func misorder(file string, offset int64, before, key [teraKeySize]byte) string {
	return fmt.Sprintf("misorder in %q at offset %d: key %x follows %x", file, offset, key, before)
}
