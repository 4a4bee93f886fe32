package rackfold

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/settings"
)

// WriteText writes a line for each record: its key, a tab and its value. A struct gives a column for each
// field, and so struct{} gives none. Slices and maps are written as JSON. Nothing is quoted or escaped.
//
// dir must not exist. It appears, with a part file for each task and _SUCCESS, only once it is whole.
func (d Data[K, V]) WriteText(dir string, options ...Option) {
	type record struct {
		Key   K
		Value V
	}
	columns, err := codec.Columns(reflect.TypeFor[record]())
	if err != nil {
		d.plan.refuse(fmt.Errorf("WriteText: %w", errors.Unwrap(err)))
	}
	d.write(dir, options, func(t *taskRun) func([]byte, K, V) []byte {
		separator, cell := settings.OutputSeparator.Get(t.Settings), new(record)
		return func(dst []byte, key K, val V) []byte {
			*cell = record{key, val}
			for i, column := range columns {
				if i > 0 {
					dst = append(dst, separator...)
				}
				dst = column.Append(dst, unsafe.Add(unsafe.Pointer(cell), column.Offset))
			}
			return append(dst, '\n')
		}
	})
}

// Write writes exactly the bytes that encode appends to dst for each record. See [Data.WriteText] for dir.
func (d Data[K, V]) Write(dir string, encode func(dst []byte, key K, val V) []byte, options ...Option) {
	d.write(dir, options, func(*taskRun) func([]byte, K, V) []byte { return encode })
}

// write ends d's job with an output, and adds it to the plan.
func (d Data[K, V]) write(dir string, options []Option, newEncoder func(*taskRun) func([]byte, K, V) []byte) {
	job := d.job
	step := d.plan.stepOptions(job.Settings, options)
	if step.totalOrder || step.partitioner != nil || step.settings[settings.Reduces.Name] != job.Settings[settings.Reduces.Name] {
		d.plan.refuse(errors.New("reducers and partitioning belong to the step that shuffles, such as Fold or Reduce, and not to its output"))
	}
	job.Name, job.Output, job.Settings = cmp.Or(job.Name, "map"), dir, step.settings
	body := asBody(func(t *taskRun) {
		encode, out := newEncoder(t), t.Output
		d.feed(t, func(key K, val V) {
			out.Buffer = encode(out.Buffer, key, val)
			if err := out.EndRecord(); err != nil {
				t.fail(err)
			}
		})
	})
	if d.shuffled {
		job.Body.Reduce = body
	} else {
		job.Body.Map = body
	}
	d.plan.jobs = append(d.plan.jobs, job)
}
