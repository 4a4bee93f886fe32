package merge

// Limits bound one merge. Two runs are always allowed.
type Limits struct {
	FanIn  int   // runs
	Memory int64 // the sum of their footprints
}

// Cost is what a run brings to a merge.
type Cost struct {
	Bytes     int64 // to read and write again
	Footprint int64 // memory held while it is open
}

// NextPass picks runs[lo:hi] to be merged into one, so that in the end a single merge can take all
// that are left. It returns an empty range once that is so.
//
// Only neighbours are merged, which keeps equal keys in order.
func (l Limits) NextPass(runs []Cost) (lo, hi int) {
	var footprint int64
	for _, r := range runs {
		footprint += r.Footprint
	}
	switch {
	case len(runs) > l.FanIn:
		// A narrow first pass leaves the later ones full, which rewrites the fewest bytes.
		return l.Cheapest(runs, (len(runs)-2)%(l.FanIn-1)+2)
	case len(runs) > 2 && footprint > l.Memory:
		return l.bestRelief(runs, footprint-l.Memory)
	default:
		return 0, 0
	}
}

// Cheapest picks the width neighbours with the fewest bytes, or as many of them as fit in memory.
func (l Limits) Cheapest(runs []Cost, width int) (lo, hi int) {
	var bytes, fewest int64
	for i, r := range runs {
		bytes += r.Bytes
		if i >= width {
			bytes -= runs[i-width].Bytes
		}
		if i == width-1 || i >= width && bytes < fewest {
			lo, fewest = i+1-width, bytes
		}
	}
	footprint := runs[lo].Footprint + runs[lo+1].Footprint
	for hi = lo + 2; hi < lo+width && footprint+runs[hi].Footprint <= l.Memory; hi++ {
		footprint += runs[hi].Footprint
	}
	return lo, hi
}

// bestRelief picks the neighbours that free the most memory for each byte rewritten. A merged run's
// footprint is that of its largest part, so the others' is what a merge frees.
func (l Limits) bestRelief(runs []Cost, excess int64) (lo, hi int) {
	best := -1.0
	for from := range len(runs) - 1 {
		bytes, footprint, largest := runs[from].Bytes, runs[from].Footprint, runs[from].Footprint
		to := from + 1
		for ; to < len(runs) && (to == from+1 || footprint-largest < excess && footprint+runs[to].Footprint <= l.Memory); to++ {
			bytes, footprint, largest = bytes+runs[to].Bytes, footprint+runs[to].Footprint, max(largest, runs[to].Footprint)
		}
		if relief := float64(footprint-largest) / float64(bytes+1); relief > best {
			lo, hi, best = from, to, relief
		}
	}
	return lo, hi
}
