package rackfold

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/record/combine"
	"github.com/rackfold/rackfold/internal/record/run"
)

// Combiner joins two values of one key, of which a came first. It must be associative, since values
// are joined in stages; it need not be commutative. It may be called from two goroutines at once.
type Combiner[V any] func(a, b V) V

// Number is the types that [Sum] adds.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Sum is a [Combiner] that adds.
func Sum[V Number](a, b V) V { return a + b }

// Min is a [Combiner] that keeps the least.
func Min[V cmp.Ordered](a, b V) V { return min(a, b) }

// Max is a [Combiner] that keeps the greatest.
func Max[V cmp.Ordered](a, b V) V { return max(a, b) }

// Fold is a job that joins each key's values into one. It starts in the maps, so it is much faster
// than [Reduce] where keys repeat.
func (d Data[K, V]) Fold(name string, combiner Combiner[V], options ...Option) Data[K, V] {
	return foldStep(d.plan.newStep(name, options), d, combiner)
}

func foldStep[K, V any](s *step, in Data[K, V], combiner Combiner[V]) Data[K, V] {
	f := folder[K, V]{newShuffle[K, V](s), in, combiner}
	if f.values.Borrows() {
		s.refuse(errors.New("a fold keeps its values, so they cannot hold a View; use string or []byte"))
	}
	s.newCombiner = f.newCombiner
	s.reads(in.route, f.collect)
	return resultOrInput(s, in, func(t *taskRun, emit func(K, V)) {
		vals := f.newValues(t.Groups)
		f.eachKey(t, false, func(key K) { emit(key, f.fold(vals)) })
	})
}

type folder[K, V any] struct {
	*shuffle[K, V]
	in       Data[K, V]
	combiner Combiner[V]
}

func (f folder[K, V]) fold(vals *Values[V]) V {
	folded, _ := vals.Next()
	for val, ok := vals.Next(); ok; val, ok = vals.Next() {
		folded = f.combiner(folded, val)
	}
	return folded
}

// newCombiner folds sorted records, in spills and merges.
func (f folder[K, V]) newCombiner() run.Combiner {
	vals, encoder := f.newValues(nil), f.values.NewEncoder()
	var folded run.Record
	return func(in *run.Groups, out *run.Writer) (err error) {
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("key %s: %w", describeKey(f.keys.NewDecoder().Decode(folded.Key)), panicError(value))
			}
		}()
		vals.groups = in
		for first := in.NextKey(); first != nil; first = in.NextKey() {
			folded.Key, folded.Code = append(folded.Key[:0], first.Key...), first.Code
			folded.Value = encoder.Encode(f.fold(vals))
			out.Append(&folded)
		}
		return nil
	}
}

// collect folds in a hash table first. Values are encoded, and keys partitioned and sorted,
// only as they leave it.
func (f folder[K, V]) collect(t *taskRun) {
	// The table cannot count memory behind pointers, and would fold values that a partitioner looks at.
	if t.TableBytes == 0 || !f.values.PointerFree() || f.partition != nil {
		f.collecting(f.in)(t)
		return
	}
	c := f.newCollector(t)
	table, err := combine.NewTable(t.TableBytes, f.combiner, func(key []byte, val V) {
		c.put(t.Partition(key), key, c.values.Encode(val))
	})
	if err != nil {
		t.fail(err)
		return
	}
	defer table.Free()
	add := table.Adder()
	emit, keyIsString := any(add).(func(K, V))
	if !keyIsString {
		emit = func(key K, val V) {
			encoded := c.keys.Encode(key)
			add(unsafe.String(unsafe.SliceData(encoded), len(encoded)), val)
		}
	}
	f.in.feed(t, emit)
	stats := table.Finish()
	// A value in the table is never encoded, so it counts at its size in memory.
	c.records = stats.In + stats.Bypassed
	c.bytes = stats.KeyBytes + c.records*int64(unsafe.Sizeof(*new(V)))
	t.DistinctKeys = !stats.Repeats
	t.Count(counters.CombineInputRecords, stats.In)
	t.Count(counters.CombineOutputRecords, stats.Out)
	c.count()
}
