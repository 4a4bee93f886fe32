package rackfold

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"unsafe"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/settings"
)

// WriteText writes a line for each record: its key, a tab and its value. A struct gives a column for each
// field, and so struct{} gives none. Slices and maps are written as JSON. Nothing is quoted or escaped.
//
// dir must not exist. It appears, with a part file for each task and _SUCCESS, only once it is whole.
func (d Data[K, V]) WriteText(dir string, options ...Option) {
	columns := d.columns("WriteText")
	d.write(dir, options, func(t *taskRun) func([]byte, K, V) []byte {
		separator, cell := settings.OutputSeparator.Get(t.Settings), new(record[K, V])
		return func(dst []byte, key K, val V) []byte {
			*cell = record[K, V]{key, val}
			for i, column := range columns {
				if i > 0 {
					dst = append(dst, separator...)
				}
				dst = column.Append(dst, unsafe.Add(unsafe.Pointer(cell), column.Offset))
			}
			return append(dst, '\n')
		}
	}).dialect.refuseOutsideCSV(d.plan)
}

// columns returns those of a record[K, V].
func (d Data[K, V]) columns(caller string) []codec.Column {
	columns, err := codec.Columns(reflect.TypeFor[record[K, V]]())
	if err != nil {
		d.plan.refuse(fmt.Errorf("%s: %w", caller, errors.Unwrap(err)))
	}
	return columns
}

// Write writes exactly the bytes that encode appends to dst for each record. See [Data.WriteText] for dir.
func (d Data[K, V]) Write(dir string, encode func(dst []byte, key K, val V) []byte, options ...Option) {
	d.write(dir, options, func(*taskRun) func([]byte, K, V) []byte { return encode }).dialect.refuseOutsideCSV(d.plan)
}

// WriteFiles writes a format of your own, with one call to write for each part file. It may range over
// the records once. file is buffered, and compressed if the settings say so. See [Data.WriteText] for dir.
func (d Data[K, V]) WriteFiles(dir string, write func(file io.Writer, records iter.Seq2[K, V]) error, options ...Option) {
	d.end(&sink{job: plan.Job{Output: dir}}, dir, options, func(t *taskRun, records feed[K, V]) (written int64) {
		counted := feed[K, V](func(t *taskRun, emit func(K, V)) {
			records(t, func(key K, val V) { written++; emit(key, val) })
		})
		counted.lend(t, func(records iter.Seq2[K, V]) error { return returnedBy(write, write(t.Output, records)) })
		return written
	}).dialect.refuseOutsideCSV(d.plan)
}

// write calls newEncoder at the start of each part.
func (d Data[K, V]) write(dir string, options []Option, newEncoder func(*taskRun) func([]byte, K, V) []byte) stepOptions {
	return d.end(&sink{job: plan.Job{Output: dir}}, dir, options, func(t *taskRun, records feed[K, V]) int64 {
		encode, out := newEncoder(t), t.Output
		records(t, func(key K, val V) {
			out.Buffer = encode(out.Buffer, key, val)
			if err := out.EndRecord(); err != nil {
				t.fail(err)
			}
		})
		return out.Records
	})
}
