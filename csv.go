package rackfold

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/task"
)

// CSV reads a struct from each row, keyed by offset. A quoted field may hold separators and line ends.
//
// Each file's header says which column is which. A field takes the column with its csv tag, its json
// tag or its name, whatever the case, blanks, _ and -; `csv:"-"` leaves it out. A missing column fails the
// job, and other columns are ignored. A field is a string, a number, a bool, a time with the year first,
// a duration, a type with UnmarshalText, or a pointer to one, which an empty cell leaves nil.
//
// Text is kept as it is, less the blank after a separator if the header has one after each. Blank rows
// and repeats of the header are passed over, and any other that does not fit is a bad record: see
// [Emitter.BadRecord]. See [Plan.Lines] for path.
func CSV[T any](p *Plan, path string, dialect ...Dialect) Data[int64, T] {
	return readTable[T](p, path, 0, dialect)
}

// TSV is [CSV] with tabs.
func TSV[T any](p *Plan, path string, dialect ...Dialect) Data[int64, T] {
	return readTable[T](p, path, '\t', dialect)
}

func readTable[T any](p *Plan, path string, separator byte, dialects []Dialect) Data[int64, T] {
	if len(dialects) > 1 {
		p.refuse(errors.New("CSV takes one Dialect; set all its fields in that"))
	}
	dialect := cmp.Or(dialects...)
	dialect.Separator = cmp.Or(dialect.Separator, separator)
	p.refuse(dialect.check())
	columns, err := codec.InputColumns(reflect.TypeFor[T]())
	if err == nil && (len(columns) == 0 || len(columns[0].Path) == 0) {
		err = fmt.Errorf("a row needs a struct with a field for each column, and with no UnmarshalText method, not %s", reflect.TypeFor[T]())
	}
	if err != nil {
		p.refuse(fmt.Errorf("CSV: %w", err))
	}
	dialect.adapt(columns)
	layout := format.Layout{Kind: format.CSV, Dialect: dialect.layout(), Columns: codec.Names(columns, format.ColumnKey)}
	return source(p, plan.Input{Path: path}, layout, func(t *taskRun, emit func(int64, T)) func(*format.Input) {
		var zero T
		val, arena := new(T), new(codec.Arena)
		parse := func(table *format.Table) error {
			cells, err := table.Cells(t.record)
			for i, cell := range cells {
				if err := columns[i].Parse(cell, unsafe.Add(unsafe.Pointer(val), columns[i].Offset), arena); err != nil {
					return cellError(layout.Columns[i], cell, err)
				}
			}
			return err
		}
		return func(in *format.Input) {
			for t.next(in) {
				if in.Table.Skips(t.offset, t.record) {
					t.inputRecords--
					continue
				}
				*val = zero
				if err := parse(in.Table); err != nil {
					t.skip(nil, err)
				} else {
					emit(t.offset, *val)
				}
			}
		}
	})
}

func cellError(column string, cell []byte, err error) error {
	if len(cell) == 0 {
		return fmt.Errorf("column %q is empty; if it may be, make its field a pointer", column)
	}
	if spelling, ok := errors.AsType[codec.SpellingError](err); ok {
		return fmt.Errorf("column %q: %w%s", column, err, otherSpellings(spelling.Type, cell))
	}
	return fmt.Errorf("column %q: %w", column, err)
}

// WriteCSV writes the columns that [Data.WriteText] would, quoted where they need it, under a header in
// each part. They are named as [CSV] reads them; a key or a value that is no struct is "key" or "value".
// [Header] and a [Dialect] may be among the options.
func (d Data[K, V]) WriteCSV(dir string, options ...Option) { d.writeTable(dir, ',', options) }

// WriteTSV is [Data.WriteCSV] with tabs.
func (d Data[K, V]) WriteTSV(dir string, options ...Option) { d.writeTable(dir, '\t', options) }

func (d Data[K, V]) writeTable(dir string, separator byte, options []Option) {
	columns := d.columns("WriteCSV")
	names := codec.Names(columns, format.ColumnKey)
	var dialect format.Dialect
	chosen := d.write(dir, options, func(t *taskRun) func([]byte, K, V) []byte {
		appendRow := func(dst []byte, appendCell func(dst []byte, column int) []byte) []byte {
			dst, unfit := dialect.AppendRow(dst, len(columns), appendCell)
			if unfit >= 0 {
				t.fail(task.FatalError{Err: fmt.Errorf("column %q holds a separator or a line's end, which needs the quotes that NoQuotes forbids", names[unfit])})
			}
			return dst
		}
		if !dialect.NoHeader {
			t.Output.Buffer = appendRow(t.Output.Buffer, func(dst []byte, i int) []byte { return append(dst, names[i]...) })
		}
		row := new(record[K, V])
		appendCell := func(dst []byte, i int) []byte {
			return columns[i].Append(dst, unsafe.Add(unsafe.Pointer(row), columns[i].Offset))
		}
		return func(dst []byte, key K, val V) []byte {
			*row = record[K, V]{key, val}
			return appendRow(dst, appendCell)
		}
	})
	if chosen.dialect != nil {
		dialect = chosen.dialect.layout()
		chosen.dialect.adapt(columns)
	}
	if chosen.header != nil && len(chosen.header) != len(names) {
		d.plan.refuse(fmt.Errorf("the Header has %d names, but the columns are %q", len(chosen.header), names))
	}
	copy(names, chosen.header)
	dialect.Separator = cmp.Or(dialect.Separator, separator)
}
