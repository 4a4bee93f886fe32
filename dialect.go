package rackfold

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/record/format"
)

// Dialect says how a CSV file differs from the usual. It is also an [Option] of [Data.WriteCSV].
type Dialect struct {
	// Separator is what stands between fields. If it is 0, a comma is written, and a file's header
	// decides among comma, semicolon, tab and | for reading.
	Separator byte
	// NoHeader is for files whose columns are the struct's fields, in order.
	NoHeader bool
	// NoQuotes is for files in which " is text like any other, such as those of [Data.WriteText].
	NoQuotes bool
	// DecimalComma is for floats spelled 1234,5.
	DecimalComma bool
	// TimeLayout spells times, as for [time.Parse]: "2/1/2006" has the day first.
	TimeLayout string
}

func (d Dialect) applyToStep(options *stepOptions) error {
	options.dialect = &d
	return d.check()
}

func (d Dialect) check() error {
	if d.Separator == '"' || d.Separator == '\n' || d.Separator == '\r' || d.Separator > '\x7f' {
		return fmt.Errorf("%q cannot separate fields: use an ASCII character other than a quote or a line's end", d.Separator)
	}
	return nil
}

func (d Dialect) layout() format.Dialect {
	return format.Dialect{Separator: d.Separator, NoHeader: d.NoHeader, NoQuotes: d.NoQuotes}
}

// Header names the columns of [Data.WriteCSV] and [Data.WriteTSV].
func Header(names ...string) Option {
	return stepOption(func(o *stepOptions) { o.header = append([]string{}, names...) })
}

func (o stepOptions) refuseOutsideCSV(p *Plan) {
	if o.dialect != nil || o.header != nil {
		p.refuse(errors.New("a Dialect or a Header is an option only of WriteCSV and WriteTSV"))
	}
}

// respelling turns a cell that is not empty from the usual spelling into the dialect's, and back.
type respelling struct {
	write func(usual []byte) []byte
	read  func(cell []byte) ([]byte, error)
}

// adapt makes the columns read and write the dialect's numbers and times.
func (d Dialect) adapt(columns []codec.Column) {
	for i, usual := range columns {
		var r respelling
		t := usual.Type
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		switch {
		case d.DecimalComma && (t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64):
			r = decimalCommas
		case d.TimeLayout != "" && t == reflect.TypeFor[time.Time]():
			r = timesAs(d.TimeLayout)
		default:
			continue
		}
		columns[i].Parse = func(cell []byte, p unsafe.Pointer, arena *codec.Arena) (err error) {
			if cell = bytes.TrimSpace(cell); len(cell) > 0 {
				if cell, err = r.read(cell); err != nil {
					return err
				}
			}
			return usual.Parse(cell, p, arena)
		}
		columns[i].Append = func(dst []byte, p unsafe.Pointer) []byte {
			start := len(dst)
			if dst = usual.Append(dst, p); len(dst) == start {
				return dst
			}
			return append(dst[:start], r.write(dst[start:])...)
		}
	}
}

var decimalCommas = respelling{
	write: func(usual []byte) []byte { return bytes.Replace(usual, []byte("."), []byte(","), 1) },
	read: func(cell []byte) ([]byte, error) {
		if bytes.Contains(cell, []byte(".")) {
			return nil, fmt.Errorf("%.100q has a point, which beside DecimalComma could also mark thousands", cell)
		}
		return bytes.Replace(cell, []byte(","), []byte("."), 1), nil
	},
}

func timesAs(layout string) respelling {
	return respelling{
		write: func(usual []byte) []byte {
			t, _ := time.Parse(time.RFC3339Nano, string(usual)) // we spelled it
			return t.AppendFormat(nil, layout)
		},
		read: func(cell []byte) ([]byte, error) {
			t, err := time.Parse(layout, string(cell))
			return t.AppendFormat(nil, time.RFC3339Nano), err
		},
	}
}

// otherSpellings is advice on a cell that is not a value of type t.
func otherSpellings(t reflect.Type, cell []byte) string {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return "; for another spelling, give a Dialect with a TimeLayout"
	case (t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64) && bytes.Contains(cell, []byte(",")):
		return "; if the comma is the decimal mark, give a Dialect with DecimalComma"
	default:
		return ""
	}
}
