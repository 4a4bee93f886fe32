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
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
)

// WriteText writes a line for each record: its key, a tab and its value. A struct gives a column for each
// field, and so struct{} gives none. Slices and maps are written as JSON. Nothing is quoted or escaped.
//
// dir must not exist. It appears, with a part file for each task and _SUCCESS, only once it is whole.
func (d Data[K, V]) WriteText(dir string, options ...Option) {
	columns := d.columns("WriteText")
	d.write(dir, options, func(t *taskRun) func([]byte, K, V) []byte {
		return textEncoder[K, V](columns, settings.OutputSeparator.Get(t.Settings))
	}).refuseOutsideCSV(d.plan)
}

// textEncoder serves one goroutine.
func textEncoder[K, V any](columns []codec.Column, separator string) encoder[K, V] {
	cell := new(record[K, V])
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
	d.write(dir, options, func(*taskRun) func([]byte, K, V) []byte { return encode }).refuseOutsideCSV(d.plan)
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
	}).refuseOutsideCSV(d.plan)
}

// Discard ends a plan like a write, but keeps nothing: for the sake of its counters and named outputs.
func (d Data[K, V]) Discard(options ...Option) {
	d.end(&sink{discards: true}, "the discarded result", options, func(t *taskRun, records feed[K, V]) (discarded int64) {
		records(t, func(K, V) { discarded++ })
		return discarded
	}).refuseOutsideCSV(d.plan)
}

// encoder appends a record to a part's buffer.
type encoder[K, V any] = func(dst []byte, key K, val V) []byte

// write calls newEncoder at the start of each part, which is then the task's Output.
func (d Data[K, V]) write(dir string, options []Option, newEncoder func(*taskRun) encoder[K, V]) (chosen stepOptions) {
	var appendKey encoder[K, struct{}]
	chosen = d.end(&sink{job: plan.Job{Output: dir}, byRecord: true}, dir, options, func(t *taskRun, records feed[K, V]) int64 {
		if chosen.byKey {
			return writeByKey(t, records, appendKey, newEncoder)
		}
		encode, out := newEncoder(t), t.Output
		records(t, func(key K, val V) {
			out.Buffer = encode(out.Buffer, key, val)
			if err := out.EndRecord(); err != nil {
				t.fail(err)
			}
		})
		return out.Records
	})
	if chosen.byKey {
		appendKey = textEncoder[K, struct{}](Data[K, struct{}]{plan: d.plan}.columns("ByKey"), "-")
	}
	return chosen
}

func writeByKey[K, V any](t *taskRun, records feed[K, V], appendKey encoder[K, struct{}], newEncoder func(*taskRun) encoder[K, V]) (written int64) {
	type part struct {
		*format.Output
		encode encoder[K, V]
	}
	folders := task.Folders[part]{
		Open: func(folder, suffix string) (_ part, err error) {
			if t.Output, err = t.CreatePart(folder, suffix, t.OutputCodec()); err != nil {
				return part{}, err
			}
			return part{t.Output, newEncoder(t)}, nil
		},
		Close: func(p part) error { _, err := p.Close(); return err },
	}
	var line []byte
	records(t, func(key K, val V) {
		line = appendKey(line[:0], key, struct{}{})
		p, err := folders.For(unsafe.String(unsafe.SliceData(line), len(line)-len("\n")))
		if written++; err == nil {
			p.Buffer = p.encode(p.Buffer, key, val)
			err = p.EndRecord()
		}
		t.fail(err)
	})
	return written
}
