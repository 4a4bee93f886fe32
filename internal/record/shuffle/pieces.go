package shuffle

import (
	"math"

	"github.com/rackfold/rackfold/internal/record/run"
)

type place uint8

const (
	inPlace place = iota // in the map's own file
	inMemory
	onDisk // in a file of this reducer
)

// piece holds the records of the maps from lo up to hi, in input order.
type piece struct {
	lo, hi  int
	place   place
	segment run.Segment
}

// pieces keeps the result free of timing.
//
// Only neighbours in input order are merged, which leaves a key's values in the same sequence however
// the merges fall. Combining does change them, so it happens in fixed bands of neighbours: a band is
// combined exactly once if its size says so, and until that is settled no merge crosses its edges.
type pieces struct {
	byLo []*piece // nil for a map that has not arrived, or lies inside an earlier piece

	bands     []band // none without a combiner
	bandWidth int
	// A band of this many raw bytes suggests that the partition will not fit in memory.
	combineFrom int64
	due         []int // bands that are whole, and to be combined
}

type band struct {
	arrived int
	raw     int64
	settled bool
}

func newPieces(options Options) pieces {
	ps := pieces{byLo: make([]*piece, options.Maps)}
	if options.Combine != nil && options.Maps > 0 {
		ps.bandWidth = int(math.Ceil(math.Sqrt(float64(options.Maps))))
		ps.bands = make([]band, (options.Maps+ps.bandWidth-1)/ps.bandWidth)
		ps.combineFrom = max(options.MergeAt/int64(len(ps.bands)), 1)
	}
	return ps
}

func (ps *pieces) bandRange(index int) (lo, hi int) {
	return index * ps.bandWidth, min((index+1)*ps.bandWidth, len(ps.byLo))
}

func (ps *pieces) add(p *piece) {
	ps.byLo[p.lo] = p
	if ps.bands == nil {
		return
	}
	index := p.lo / ps.bandWidth
	b := &ps.bands[index]
	b.arrived++
	b.raw += p.segment.Raw
	if lo, hi := ps.bandRange(index); b.arrived == hi-lo {
		if b.settled = b.raw < ps.combineFrom || b.arrived == 1; !b.settled {
			ps.due = append(ps.due, index)
		}
	}
}

// walled reports whether no merge may join the map at order with the one before it.
func (ps *pieces) walled(order int) bool {
	if ps.bands == nil || order == 0 || order%ps.bandWidth != 0 {
		return false
	}
	return !ps.bands[order/ps.bandWidth].settled || !ps.bands[order/ps.bandWidth-1].settled
}

// stretches returns the longest rows of neighbours from lo up to hi that may be merged, and that are
// all wanted. Empty pieces are left out, and break no row.
func (ps *pieces) stretches(lo, hi int, wanted func(*piece) bool) [][]*piece {
	var rows [][]*piece
	open := false
	for order := lo; order < hi; {
		p := ps.byLo[order]
		if open = open && !ps.walled(order); p == nil {
			open, order = false, order+1
			continue
		}
		order = p.hi
		switch {
		case p.segment.Stored == 0:
		case !wanted(p):
			open = false
		case open:
			rows[len(rows)-1] = append(rows[len(rows)-1], p)
		default:
			open, rows = true, append(rows, []*piece{p})
		}
	}
	return rows
}

// between returns the pieces from lo up to hi, which have all arrived and have no wall among them.
func (ps *pieces) between(lo, hi int) []*piece {
	if rows := ps.stretches(lo, hi, func(*piece) bool { return true }); len(rows) > 0 {
		return rows[0]
	}
	return nil
}

func (ps *pieces) in(where place) [][]*piece {
	return ps.stretches(0, len(ps.byLo), func(p *piece) bool { return p.place == where })
}

func (ps *pieces) replace(merged *piece) {
	clear(ps.byLo[merged.lo:merged.hi])
	ps.byLo[merged.lo] = merged
}
