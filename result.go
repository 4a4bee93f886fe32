package rackfold

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rackfold/rackfold/internal/client"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/plan"
)

// Result is what a plan's jobs did.
type Result struct {
	Jobs []JobResult
	kept map[string]*keptData
}

// JobResult is what one job did.
type JobResult struct {
	ID, Name string
	State    State
	// Reused is set if it was up to date, and did not run. Its counters are then the earlier run's.
	Reused   bool
	Err      error // nil if it succeeded
	counters counters.Set
}

// Counter returns a count of the job, or 0. A built-in counter goes by its printed names, such as
// "Map-Reduce Framework" and "Map input records", or by Hadoop's ids.
func (j JobResult) Counter(group, name string) int64 {
	count, _ := j.counters.Lookup(group, name)
	return count
}

// Counter returns the sum of [JobResult.Counter] over the jobs.
func (r Result) Counter(group, name string) (sum int64) {
	for _, job := range r.Jobs {
		sum += job.Counter(group, name)
	}
	return sum
}

// Successful returns the jobs that have succeeded, now or in an earlier run.
func (r Result) Successful() []JobResult {
	return slices.DeleteFunc(slices.Clone(r.Jobs), func(j JobResult) bool { return j.State != Success })
}

// Failed returns the others: those that failed, and those that needed one of them.
func (r Result) Failed() []JobResult {
	return slices.DeleteFunc(slices.Clone(r.Jobs), func(j JobResult) bool { return j.State == Success })
}

type keptData struct {
	name       string
	channel    any // a channel[K, V]
	key, value reflect.Type
	records    *client.Kept // nil until its job has succeeded
}

// Keep ends a plan like a write, but leaves the records with the [Result], for [Each] to read under
// this name. They lie on the scratch disk, not in memory, until the Result is garbage.
func (d Data[K, V]) Keep(name string, options ...Option) {
	c, err := newChannel[K, V](d.plan)
	if slices.ContainsFunc(d.plan.sinks, func(s *sink) bool { return s.kept != nil && s.kept.name == name }) {
		err = errors.New("other records are kept under that name")
	}
	if err != nil {
		d.plan.refuse(fmt.Errorf("Keep(%q): %w", name, err))
	}
	s := &sink{job: plan.Job{Keep: c.number}, kept: &keptData{name: name, channel: c, key: reflect.TypeFor[K](), value: reflect.TypeFor[V]()}}
	d.end(s, name, options, c.storeAll).refuseOutsideCSV(d.plan)
}

// Each calls visit for each record that [Data.Keep] kept under name, in the order of a written
// output's parts, and stops at the first error. It may be called any number of times.
func Each[K, V any](result Result, name string, visit func(key K, val V) error) error {
	kept := result.kept[name]
	if kept == nil {
		return fmt.Errorf("the plan keeps no records as %q, only %q", name, slices.Sorted(maps.Keys(result.kept)))
	}
	c, fits := kept.channel.(channel[K, V])
	switch {
	case !fits:
		return fmt.Errorf("the records kept as %q need a func(%s, %s) error, not a %T", name, kept.key, kept.value, visit)
	case kept.records == nil:
		return fmt.Errorf("no records were kept as %q, since their job did not succeed", name)
	}
	keys, values := c.keys.NewDecoder(), c.values.NewDecoder()
	return kept.records.Each(func(key, value []byte) error { return visit(keys.Decode(key), values.Decode(value)) })
}

func (p *Plan) result(jobs []plan.Job, outcomes []client.Outcome) Result {
	result := Result{kept: map[string]*keptData{}}
	byChannel := map[int]*client.Kept{}
	for i, outcome := range outcomes {
		state := Success
		if outcome.Err != nil {
			state = map[bool]State{false: Failed, true: DependentFailed}[outcome.Skipped && slices.ContainsFunc(jobs[i].After, func(earlier int) bool { return outcomes[earlier].Err != nil })]
		}
		result.Jobs = append(result.Jobs, JobResult{outcome.ID.String(), outcome.Name, state, !outcome.Ran, outcome.Err, outcome.Counters})
		byChannel[jobs[i].Keep] = outcome.Records
	}
	for _, s := range p.sinks {
		if s.kept != nil {
			s.kept.records, result.kept[s.kept.name] = byChannel[s.job.Keep], s.kept
		}
	}
	return result
}
