package doctor

import (
	"cmp"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// phase is a job's maps, or its reducers.
type phase struct {
	kind ids.Kind
	noun string
	task.Keys
	all, results []*model.Attempt
	// width is the most that ran at once, and slots the most that the hosts could run, a core each.
	width, slots float64
}

func (e *exam) newPhase(kind ids.Kind) *phase {
	p := &phase{kind: kind, noun: "map", Keys: task.KeysOf(kind), results: e.Results(kind)}
	if kind == ids.Reduce {
		p.noun = "reducer"
	}
	if e.Run.Engine == model.Spark {
		p.noun = "task"
	}
	var ends []time.Time
	for _, a := range e.Attempts {
		if a.ID.Task.Kind == kind {
			p.all, ends = append(p.all, a), append(ends, a.End())
		}
	}
	slices.SortFunc(ends, time.Time.Compare)
	ended := 0
	for started, a := range p.all {
		for ended < len(ends) && !ends[ended].After(a.Start) {
			ended++
		}
		p.width = max(p.width, float64(started+1-ended))
	}
	p.width = max(p.width, 1)
	p.slots = max(e.slots(p, p.MemoryMB.Get(e.settings)), p.width)
	return p
}

func (e *exam) slots(p *phase, memoryMB int) (slots float64) {
	for _, host := range e.Run.Hosts {
		slots += float64(min(host.MemoryMB/memoryMB, host.Vcores/p.Vcores.Get(e.settings)))
	}
	return slots
}

func (p *phase) tasks() float64 { return float64(len(p.results)) }

func (p *phase) sum(of func(*model.Attempt) float64) float64 { return sum(p.results, of) }

func (p *phase) count(key counters.Key) float64 { return p.sum(counter(key)) }

// seconds is from the first attempt's start to the last one's end.
func (p *phase) seconds() float64 {
	if len(p.all) == 0 {
		return 0
	}
	last := largest(p.all, func(a *model.Attempt) float64 { return a.End().Sub(p.all[0].Start).Seconds() })
	return last.End().Sub(p.all[0].Start).Seconds()
}

func sum[T any](items []T, of func(T) float64) (total float64) {
	for _, item := range items {
		total += of(item)
	}
	return total
}

func largest[T any](items []T, by func(T) float64) T {
	return slices.MaxFunc(items, func(a, b T) int { return cmp.Compare(by(a), by(b)) })
}

func median[T any](items []T, of func(T) float64) float64 {
	if len(items) == 0 {
		return 0
	}
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = of(item)
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func counter(key counters.Key) func(*model.Attempt) float64 {
	return func(a *model.Attempt) float64 { return float64(a.Count(key)) }
}

func secondsIn(phases ...string) func(*model.Attempt) float64 {
	return func(a *model.Attempt) float64 { return a.SecondsIn(phases...) }
}

func bytesOf(a *model.Attempt) float64 { return float64(a.Bytes()) }

// busy leaves out a worker's start, and a reducer's copying, which is mostly a wait for the maps.
func busy(a *model.Attempt) float64 {
	if len(a.Phases) == 0 {
		return a.Seconds()
	}
	return a.SecondsIn() - a.SecondsIn(wire.Copying)
}
