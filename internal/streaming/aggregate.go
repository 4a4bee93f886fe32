package streaming

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/task"
)

// aggregator is one key's state under -reducer aggregate.
type aggregator interface {
	add(value []byte) error
	report(dst []byte) []byte
}

// itemised is an aggregator whose report cannot be added again, so that a combiner passes on its items.
type itemised interface{ items() []string }

var aggregators = map[string]func() aggregator{
	"LongValueSum":   func() aggregator { return &longs{0, func(a, b int64) int64 { return a + b }} },
	"LongValueMax":   func() aggregator { return &longs{math.MinInt64, func(a, b int64) int64 { return max(a, b) }} },
	"LongValueMin":   func() aggregator { return &longs{math.MaxInt64, func(a, b int64) int64 { return min(a, b) }} },
	"StringValueMax": func() aggregator { return &extreme{sign: 1} },
	"StringValueMin": func() aggregator { return &extreme{sign: -1} },
	"DoubleValueSum": func() aggregator { return new(doubles) },
	"UniqValueCount": func() aggregator { return unique{} },
	"ValueHistogram": func() aggregator { return histogram{} },
}

func aggregatorFor(kind []byte) func() aggregator {
	if start, ok := aggregators[string(kind)]; ok {
		return start
	}
	for name, start := range aggregators {
		if strings.EqualFold(name, string(kind)) {
			return start
		}
	}
	return nil
}

// aggregating is the reducer or, with combines, the combiner.
func aggregating(combines bool) stage {
	return func(_ *attempt, in source, out target) error {
		emit := out(types{writable.Text, writable.Text})
		var current aggregator
		var id, report []byte
		groups := grouper{
			begin: func(key []byte) error {
				kind, rest, found := bytes.Cut(key, []byte(":"))
				start := aggregatorFor(kind)
				if !found || start == nil {
					return task.FatalError{Err: fmt.Errorf("aggregate: the key %.200q does not start with one of %s, and a colon", key, strings.Join(slices.Sorted(maps.Keys(aggregators)), ", "))}
				}
				current, id = start(), rest
				return nil
			},
			end: func(key []byte) error {
				if list, ok := current.(itemised); ok && combines {
					for _, item := range list.items() {
						if err := emit(key, []byte(item)); err != nil {
							return err
						}
					}
					return nil
				}
				if report = current.report(report[:0]); combines {
					return emit(key, report)
				}
				return emit(writable.Decoded(id), report)
			},
		}
		err := in(func(t types) sink {
			return needs("aggregate", "keys", writable.Text, t.key, func(key, value []byte) error {
				if err := groups.see(key); err != nil {
					return err
				}
				if err := current.add(value); err != nil {
					return task.FatalError{Err: fmt.Errorf("aggregate: the key %.200q has the value %.200q, which is not a number of its kind", key, value)}
				}
				return nil
			})
		})
		if err != nil {
			return err
		}
		return groups.finish()
	}
}

type longs struct {
	n    int64
	fold func(a, b int64) int64
}

func (l *longs) add(value []byte) error {
	n, err := strconv.ParseInt(string(value), 10, 64)
	l.n = l.fold(l.n, n)
	return err
}

func (l *longs) report(dst []byte) []byte { return strconv.AppendInt(dst, l.n, 10) }

type doubles float64

func (d *doubles) add(value []byte) error {
	f, err := writable.ParseJavaDouble(string(value))
	*d += doubles(f)
	return err
}

func (d *doubles) report(dst []byte) []byte { return writable.AppendJavaFloat(dst, float64(*d), 64) }

// extreme compares as Java's strings do.
type extreme struct {
	sign  int
	seen  bool
	text  []byte
	units []uint16
}

func (e *extreme) add(value []byte) error {
	if units := writable.Units(value); !e.seen || slices.Compare(units, e.units) == e.sign {
		e.seen, e.text, e.units = true, append(e.text[:0], writable.Decoded(value)...), units
	}
	return nil
}

func (e *extreme) report(dst []byte) []byte { return append(dst, e.text...) }

type unique map[string]struct{}

func (u unique) add(value []byte) error   { u[string(writable.Decoded(value))] = struct{}{}; return nil }
func (u unique) report(dst []byte) []byte { return strconv.AppendInt(dst, int64(len(u)), 10) }
func (u unique) items() []string          { return slices.Sorted(maps.Keys(u)) }

type histogram map[string]int64

func (h histogram) add(value []byte) (err error) {
	count := int64(1)
	if tab := bytes.LastIndexByte(value, '\t'); tab >= 0 {
		count, err = strconv.ParseInt(string(value[tab+1:]), 10, 64)
		value = value[:tab]
	}
	h[string(writable.Decoded(value))] += count
	return err
}

func (h histogram) items() (items []string) {
	for _, item := range slices.Sorted(maps.Keys(h)) {
		items = append(items, fmt.Sprintf("%s\t%d", item, h[item]))
	}
	return items
}

func (h histogram) report(dst []byte) []byte {
	counts := slices.Sorted(maps.Values(h))
	var sum int64
	for _, count := range counts {
		sum += count
	}
	n := len(counts)
	mean, squares := float64(sum)/float64(n), 0.0
	for _, count := range counts {
		squares += float64((float64(count) - mean) * (float64(count) - mean)) // the conversion forbids a fused add, which rounds otherwise
	}
	dst = fmt.Appendf(dst, "%d\t%d\t%d\t%d\t", n, counts[0], counts[n/2], counts[n-1])
	return writable.AppendJavaFloat(append(writable.AppendJavaFloat(dst, mean, 64), '\t'), math.Sqrt(squares/float64(n)), 64)
}
