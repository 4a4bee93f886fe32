package doctor

import (
	"fmt"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

const (
	mib = 1 << 20
	// maxRingMB is the largest ring to advise.
	maxRingMB = 1024
	// combineSeconds is about the CPU time that a record takes on its way through a combiner's sort and pipes.
	combineSeconds = 300e-9
)

func (e *exam) spills() *Finding {
	maps, spills, merges := e.maps.tasks(), e.maps.count(counters.MapSpills), e.maps.count(counters.MapMerges)
	ring, err := task.RingBytes(e.settings)
	if spills <= 2*maps || err != nil {
		return nil
	}
	worst, ringMB := largest(e.maps.results, counter(counters.MapSpills)), int(ring/mib)
	most, merging := worst.Count(counters.MapSpills), e.maps.sum(secondsIn(wire.Merging))
	f := &Finding{Name: "spills", Title: "Maps spill many times, and merge it all again", Evidence: []string{
		fmt.Sprintf("%.0f maps spilled %.0f times from a ring of %d MiB, and spent %s in %.0f merges.", maps, spills, ringMB, duration(merging), merges),
	}}
	if usual := settings.SortMB.Get(nil); ringMB >= usual && codecOf(worst) == nil {
		f.Advice, f.Fix = "Give each map only what fits in one spill.", []string{define(settings.SplitMaxSize, max(worst.Bytes()/most, 1))}
	} else {
		ringMB = min(max(ringMB*int(most), usual), max(maxRingMB, ringMB))
		f.Advice, f.Fix = "Give the ring room for a map's whole output.", []string{define(settings.SortMB, ringMB)}
		if settings.MapMemoryMB.Get(e.settings) < 4*ringMB {
			f.Fix = append(f.Fix, define(settings.MapMemoryMB, 4*ringMB))
		}
	}
	if usual := settings.SpillPercent.Get(nil); settings.SpillPercent.Get(e.settings) < usual {
		f.Fix = append(f.Fix, define(settings.SpillPercent, usual))
	}
	if merges > maps {
		f.Fix = append(f.Fix, define(settings.SortFactor, int(most)))
	}
	return e.costing(merging/e.maps.width, f)
}

// codecOf returns that of a map's input if it keeps the file from being split.
func codecOf(a *model.Attempt) *compress.Codec {
	for _, split := range a.Splits() {
		if codec, _ := compress.Of(split.File); codec != compress.Bzip2 && codec != nil {
			return codec
		}
	}
	return nil
}

func (e *exam) reduceMerges() *Finding {
	passes, merging := e.reduces.count(counters.DiskToDiskMerges), e.reduces.sum(secondsIn(wire.Merging))
	if passes == 0 {
		return nil
	}
	f := &Finding{
		Name: "merge-passes", Title: "Reducers merge their input in several passes",
		Evidence: []string{fmt.Sprintf("They made %.0f merges from disk to disk, and waited %s for them.", passes, duration(merging))},
		Advice:   "Merge all the maps' output at once.", Fix: []string{define(settings.SortFactor, max(len(e.Plan.Splits), 2))},
	}
	if _, set := settings.SortFactor.Lookup(e.settings); !set {
		f.Advice, f.Fix = "Give the merge more memory, and raise ulimit -n if it is below twice the maps.", []string{define(settings.ReduceMemoryMB, 2*settings.ReduceMemoryMB.Get(e.settings))}
	}
	return e.costing(merging/e.reduces.width, f)
}

func (e *exam) idleCombiner() *Finding {
	in, out := e.maps.count(counters.CombineInputRecords), e.maps.count(counters.CombineOutputRecords)
	if in < 10_000 || out < 0.9*in || median(e.maps.results, bytesOf) < mib { // then larger maps are the cure
		return nil
	}
	share := min(in*combineSeconds*1000/e.maps.count(counters.CPUMillis), 0.5)
	return e.costing(share*e.maps.sum(busy)/e.maps.width, &Finding{
		Name: "idle-combiner", Title: "The combiner does not help",
		Evidence: []string{fmt.Sprintf("It took in %.0f records and gave back %s of them, since keys seldom repeat within a map.", in, percent(out, in))},
		Advice:   "Turn it off.", Fix: []string{define(settings.Combine, false)},
	})
}
