package streaming

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
)

// attempt is one task of a job.
type attempt struct {
	*task.Attempt
	job *job
	// workplace is made for the first command.
	workplace func() (*workplace, error)
	// idle is set in a reducer with no input, whose output and counters Hadoop drops.
	idle bool

	countersMu sync.Mutex
	counted    map[counters.Key]bool
}

func (j *job) asBody(steps func(*attempt) error) func(*task.Attempt) error {
	return func(base *task.Attempt) error {
		a := &attempt{Attempt: base, job: j, counted: map[counters.Key]bool{}}
		var made *workplace
		a.workplace = sync.OnceValues(func() (_ *workplace, err error) {
			made, err = a.makeWorkplace()
			return made, err
		})
		defer func() { made.remove() }()
		return steps(a)
	}
}

func (a *attempt) runMap() error {
	j := a.job
	if j.mapOnly {
		return a.write(counters.MapOutputRecords, func(out target) error { return j.mapper(a, a.readInput, out) })
	}
	mapInto := func(collect sink) error {
		var records, size int64
		defer func() {
			a.Count(counters.MapOutputRecords, records)
			a.Count(counters.MapOutputBytes, size)
		}()
		return j.mapper(a, a.readInput, j.shuffling(func(key, value []byte) error {
			records, size = records+1, size+int64(len(key)+len(value))
			return collect(key, value)
		}))
	}
	if j.combiner == nil || a.Sampling() || !settings.Combine.Get(a.Settings) {
		return mapInto(a.collector())
	}
	// What the combiner writes is partitioned and sorted afresh, so it may change the keys.
	collect := a.collector()
	ring, err := a.Presort(func(batch run.Source) error { return a.combine(batch, collect) })
	if err != nil {
		return err
	}
	defer ring.Abandon()
	pack := j.order.packer()
	err = mapInto(func(key, value []byte) error {
		if len(key)+len(value) > a.MaxRecord() {
			return collect(key, value) // which refuses it
		}
		sortKey, rest := pack(key, value)
		return ring.Collect(0, sortKey, rest)
	})
	if err != nil {
		return err
	}
	return ring.Flush()
}

func (j *job) shuffling(collect sink) target {
	return func(t types) sink {
		return expect(j.shuffled, t, "the shuffle", settings.MapOutputKeyClass, settings.MapOutputValueClass, collect)
	}
}

// collector returns the sink that fills the map's output.
func (a *attempt) collector() sink {
	pack, partition := a.job.order.packer(), a.job.order.partitioner(a)
	return func(key, value []byte) error {
		sortKey, rest := pack(key, value)
		return a.Collect(partition(key, sortKey), sortKey, rest)
	}
}

func (a *attempt) combine(batch run.Source, collect sink) error {
	var in, out int64
	defer func() {
		a.Count(counters.CombineInputRecords, in)
		a.Count(counters.CombineOutputRecords, out)
	}()
	j := a.job
	return j.combiner(a, func(to target) error {
		emit := to(j.shuffled)
		for record := batch.Next(); record != nil; record = batch.Next() {
			in++
			if err := emit(j.order.unpack(record.Key, record.Value)); err != nil {
				return err
			}
		}
		return batch.Err()
	}, j.shuffling(func(key, value []byte) error {
		out++
		return collect(key, value)
	}))
}

func (a *attempt) runReduce() error {
	j, groups := a.job, a.Groups
	a.NameKey = func(record *run.Record) string {
		key, _ := j.order.unpack(record.Key, record.Value)
		return fmt.Sprintf("%.200q", j.order.keys.AppendText(nil, key))
	}
	if j.order.hashed.Ranges != nil && a.Reduces > 1 {
		cutter := j.order.hashed.NewCutter()
		var text, part []byte
		a.PartOfKey = func(record *run.Record) []byte {
			key, _ := j.order.unpack(record.Key, record.Value)
			text = j.order.keys.AppendText(text[:0], key)
			part = cutter.AppendParts(part[:0], text)
			return part
		}
	}
	first := groups.NextKey()
	a.idle = first == nil
	return a.write(counters.ReduceOutputRecords, func(out target) error {
		if a.idle {
			out = discard
		}
		return j.reducer(a, func(to target) error {
			emit := to(j.shuffled)
			var held []byte
			for ; first != nil; first = groups.NextKey() {
				held = append(held[:0], first.Key...)
				var err error
				if j.order.packed {
					err = a.emitTies(&held, emit)
				}
				for value, ok := groups.NextValue(); ok && err == nil; value, ok = groups.NextValue() {
					err = emit(held, value)
				}
				if err != nil {
					return err
				}
			}
			return groups.Err()
		}, out)
	})
}

// emitTies passes on the records whose keys compare equal. As in Hadoop each keeps its own key, and
// each change of it counts as a group.
func (a *attempt) emitTies(last *[]byte, emit sink) (err error) {
	started := false
	for packed, ok := a.Groups.NextValue(); ok; packed, ok = a.Groups.NextValue() {
		key, value := a.job.order.unpack(nil, packed)
		if !started || !bytes.Equal(key, *last) {
			if *last = append((*last)[:0], key...); started {
				a.Groups.Keys++
			}
		}
		if started, err = true, emit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func discard(types) sink { return func(_, _ []byte) error { return nil } }
