package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/wire"
)

// Attempt is one try at a task.
type Attempt struct {
	Job        *Job
	ID         ids.Attempt
	Worker     int
	Host, Rack string
	Start      time.Time
	Error      string
	HasLog     bool
	events.Placement
	wire.Work

	outcome State
	end     time.Time
	counts  []int64
}

func (a *Attempt) finish(outcome State, event events.Event) {
	a.outcome, a.end, a.Error, a.HasLog = outcome, event.Time, event.Error, event.Log != ""
	if event.Work != nil {
		a.Work = *event.Work
	}
	columns := a.Job.columns
	a.counts = make([]int64, len(columns))
	for group, counts := range event.Counters {
		for name, n := range counts {
			key := counters.Key{Group: group, Name: name}
			if _, known := columns[key]; !known {
				columns[key], a.counts = len(columns), append(a.counts, 0)
			}
			a.counts[columns[key]] = n
		}
	}
}

// State returns how it stands.
func (a *Attempt) State() State { return cmp.Or(a.outcome, a.Job.Run.Unfinished) }

// End is the present, for one that has not ended.
func (a *Attempt) End() time.Time { return cmp.Or(a.end, a.Job.Run.Now) }

// Seconds is how long it has run.
func (a *Attempt) Seconds() float64 { return a.End().Sub(a.Start).Seconds() }

// SecondsIn sums the named phases, or all if none is named.
func (a *Attempt) SecondsIn(phases ...string) (seconds float64) {
	for _, phase := range a.Phases {
		if len(phases) == 0 || slices.Contains(phases, phase.Name) {
			seconds += phase.Millis / 1000
		}
	}
	return seconds
}

// Count returns one of its counters.
func (a *Attempt) Count(key counters.Key) int64 {
	if column, known := a.Job.columns[key]; known && column < len(a.counts) {
		return a.counts[column]
	}
	return 0
}

// Counters returns those that are not zero.
func (a *Attempt) Counters() counters.Set {
	set := counters.Set{}
	a.addTo(set)
	return set
}

func (a *Attempt) addTo(set counters.Set) {
	for key, column := range a.Job.columns {
		if column < len(a.counts) && a.counts[column] != 0 {
			set.Add(key, a.counts[column])
		}
	}
}

// Splits returns what a map reads.
func (a *Attempt) Splits() []events.Split {
	task, all := a.ID.Task, a.Job.Plan.Splits
	if task.Kind != ids.Map || task.Number < 0 || task.Number >= len(all) {
		return nil
	}
	return all[task.Number].All()
}

// Bytes is the size of its input.
func (a *Attempt) Bytes() (bytes int64) {
	for _, split := range a.Splits() {
		bytes += split.Length
	}
	return bytes + a.Count(counters.ReduceShuffleBytes)
}
