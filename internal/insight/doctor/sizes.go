package doctor

import (
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

const (
	// A task's fixed cost is what it takes beyond reading at plainRate, up to maxFixedSeconds. More is real work.
	plainRate       = 20e6
	maxFixedSeconds = 0.05
	// Tasks are many from manyTasks on, if they also come in manyWaves.
	manyTasks, manyWaves = 50, 8
	maxAdvisedSplit      = 1 << 30
)

// overhead is the time that goes to having so many tasks, or 0 if they are not many.
func (p *phase) overhead() float64 {
	if p.tasks() < max(manyTasks, manyWaves*p.slots) {
		return 0
	}
	return p.sum(func(a *model.Attempt) float64 {
		work, outside := a.Seconds(), 0.0
		if len(a.Phases) > 0 {
			work, outside = busy(a), a.Seconds()-a.SecondsIn()
		}
		return outside + min(max(work-bytesOf(a)/plainRate, 0), maxFixedSeconds)
	}) / p.width
}

func (e *exam) tinyMaps() *Finding {
	p, files := e.maps, map[string]bool{}
	lost := p.overhead()
	if lost == 0 || len(e.Plan.Splits) == 0 {
		return nil
	}
	for _, split := range e.Plan.Splits {
		files[split.File] = true
	}
	goal := int64(min(math.Ceil(p.sum(bytesOf)/(2*p.slots)), maxAdvisedSplit))
	if goal > 64*mib { // a size that blocks usually have
		goal = 1 << math.Ilogb(float64(goal))
	}
	f := &Finding{Name: "tiny-maps", Title: "The maps are too small", Advice: "Give each map more.", Fix: []string{define(settings.SplitMinSize, goal)}, Evidence: []string{
		fmt.Sprintf("%.0f maps ran %.0f at a time; the median read %s and took %s.", p.tasks(), p.width, Size(median(p.results, bytesOf)), duration(median(p.results, (*model.Attempt).Seconds))),
	}}
	_, cutByUser := settings.SplitMaxSize.Lookup(e.settings)
	switch first := e.Plan.Splits[0]; {
	case first.File == "":
		f.Fix = []string{define(settings.Maps, int(2*p.slots))}
	case 2*len(files) > len(e.Plan.Splits):
		f.Name, f.Title, f.Advice = "small-files", "Each small file takes a map of its own", "Let a map read several."
		if f.Fix = append(f.Fix, define(settings.PackInput, true)); e.isStreaming() {
			f.Advice = "Let a map read several, if they are text and the mapper does not ask for its file's name."
			f.Fix = []string{define(settings.SplitMaxSize, goal), define(settings.IgnoreKey, true), "-inputformat CombineTextInputFormat"}
		}
	case !storage.IsLocal(events.Path(first.File)) && !cutByUser:
		f.Name, f.Title = "small-blocks", "The input's blocks are too small for its size"
		f.Advice = fmt.Sprintf("Give each map several blocks. To keep those maps local too, write the input with %s.", define(settings.BlockSize, (goal+mib-1)/mib*mib))
	}
	return e.costing(lost, f)
}

func (e *exam) unsplittable() *Finding {
	p := e.maps
	if p.tasks() == 0 {
		return nil
	}
	a := largest(p.results, busy)
	codec, fair := codecOf(a), p.sum(busy)/p.slots
	if codec == nil || len(a.Splits()) > 1 || a.Bytes() < 2*mib || busy(a) < 1.5*fair {
		return nil
	}
	file := events.Path(a.Splits()[0].File)
	plain := strings.TrimSuffix(file, path.Ext(file))
	unpack := fmt.Sprintf("rackfold fs -text %s | rackfold fs -put - %s", quote(storage.Qualified(file)), quote(storage.Qualified(plain)))
	return e.costing(busy(a)-fair, &Finding{
		Name: "unsplittable", Title: "A large file cannot be split",
		Evidence: []string{fmt.Sprintf("%q is %s of %s, so one map read it all in %s, with room for %.0f.", file, Size(bytesOf(a)), codec.Name, duration(busy(a)), p.slots)},
		Advice:   "Keep it as several files, as bzip2, or unpacked, and read that instead.", Fix: []string{unpack},
	})
}

func (e *exam) fewReducers() *Finding {
	p := e.reduces
	useful := min(p.slots, p.count(counters.ReduceInputGroups)/2, p.count(counters.ReduceInputRecords)/max(p.hottest(), 1))
	work := p.sum(busy)
	if p.tasks() == 0 || useful < 2*float64(e.Plan.Reduces) || p.sum(bytesOf) < 16*mib*p.tasks() && work < p.tasks() {
		return nil
	}
	return e.costing(work/p.tasks()-work/useful, &Finding{
		Name: "few-reducers", Title: "There are too few reducers",
		Evidence: []string{fmt.Sprintf("%d ran with room for %.0f, and each worked on %s for %s.", e.Plan.Reduces, p.slots, Size(p.sum(bytesOf)/p.tasks()), duration(work/p.tasks()))},
		Advice:   "Use the room, if the output may have more parts.", Fix: []string{define(settings.Reduces, int(useful))},
	})
}

func (e *exam) manyReducers() *Finding {
	p := e.reduces
	if median(p.results, bytesOf) > 16*mib {
		return nil
	}
	return e.costing(p.overhead(), &Finding{
		Name: "many-reducers", Title: "There are too many reducers",
		Evidence: []string{fmt.Sprintf("%d ran %.0f at a time; the median got %s.", e.Plan.Reduces, p.width, Size(median(p.results, bytesOf)))},
		Advice:   "Run one wave of them.", Fix: []string{define(settings.Reduces, int(p.slots))},
	})
}
