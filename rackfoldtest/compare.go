package rackfoldtest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
)

// outputs has the records of each folder, or of each name that they were kept under.
type outputs map[string][]rendered

// rendered is a record as text, with floatMark for each float. Those stand apart, since a sum of
// floats depends a little on how it is grouped.
type rendered struct {
	text   string
	floats []inexact
}

type inexact struct{ value, tolerance float64 }

// floatMark cannot occur elsewhere, since strings are quoted.
const floatMark = "\x00"

func render(key, value any) rendered {
	var r renderer
	r.add(reflect.ValueOf(key))
	r.WriteString(": ")
	r.add(reflect.ValueOf(value))
	return rendered{r.String(), r.floats}
}

type renderer struct {
	strings.Builder
	floats []inexact
}

func (r *renderer) printf(format string, args ...any) { _, _ = fmt.Fprintf(r, format, args...) }

func (r *renderer) add(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.IsValid():
		r.WriteString("nil")
	case kind == reflect.Pointer || kind == reflect.Interface:
		r.add(v.Elem())
	case v.Type() == reflect.TypeFor[time.Time]() && v.CanInterface():
		r.WriteString(v.Interface().(time.Time).Format(time.RFC3339Nano))
	case v.CanFloat():
		r.WriteString(floatMark)
		r.floats = append(r.floats, inexact{v.Float(), map[reflect.Kind]float64{reflect.Float32: 1e-4, reflect.Float64: 1e-9}[kind]})
	case kind == reflect.String || kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		r.printf("%q", v)
	case kind == reflect.Struct:
		r.list("{}", v.NumField(), func(i int) { r.add(v.Field(i)) })
	case kind == reflect.Slice || kind == reflect.Array:
		r.list("[]", v.Len(), func(i int) { r.add(v.Index(i)) })
	case kind == reflect.Map:
		keys := slices.SortedFunc(slices.Values(v.MapKeys()), func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		r.list("{}", len(keys), func(i int) {
			r.add(keys[i])
			r.WriteString(":")
			r.add(v.MapIndex(keys[i]))
		})
	default:
		r.printf("%v", v)
	}
}

func (r *renderer) list(brackets string, n int, item func(int)) {
	r.WriteString(brackets[:1])
	for i := range n {
		if i > 0 {
			r.WriteString(" ")
		}
		item(i)
	}
	r.WriteString(brackets[1:])
}

func (r rendered) String() string {
	text := r.text
	for _, f := range r.floats {
		text = strings.Replace(text, floatMark, fmt.Sprint(f.value), 1)
	}
	return fmt.Sprintf("%.300s", text)
}

func compare(a, b rendered) int {
	return cmp.Or(cmp.Compare(a.text, b.text), slices.CompareFunc(a.floats, b.floats, func(a, b inexact) int {
		if math.Abs(a.value-b.value) <= a.tolerance*max(min(math.Abs(a.value), math.Abs(b.value)), 1e-3) {
			return 0
		}
		return cmp.Compare(a.value, b.value)
	}))
}

// differsFrom describes the first output whose records are not want's.
func (o outputs) differsFrom(want outputs) error {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(o))) {
		got, wanted := slices.SortedFunc(slices.Values(o[name]), compare), slices.SortedFunc(slices.Values(want[name]), compare)
		var missing, extra []rendered
		for len(got) > 0 && len(wanted) > 0 {
			switch order := compare(got[0], wanted[0]); {
			case order < 0:
				extra, got = append(extra, got[0]), got[1:]
			case order > 0:
				missing, wanted = append(missing, wanted[0]), wanted[1:]
			default:
				got, wanted = got[1:], wanted[1:]
			}
		}
		if missing, extra = append(missing, wanted...), append(extra, got...); len(missing)+len(extra) > 0 {
			return fmt.Errorf("%s has other records than in a plain run%s%s", name, listed("lacks", missing), listed("has  ", extra))
		}
	}
	return nil
}

func listed(verb string, records []rendered) (text string) {
	const shown = 3
	for _, record := range records[:min(len(records), shown)] {
		text += fmt.Sprintf("\n  it %s %s", verb, record)
	}
	if len(records) > shown {
		text += fmt.Sprintf("\n  it %s %d more", verb, len(records)-shown)
	}
	return text
}
