package rackfold

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/task"
)

// linesCheckedForNames is how many of a task's lines are searched for a name that a field nearly has.
const linesCheckedForNames = 20

// JSONLines reads a T from each line, by the rules and tags of [encoding/json], keyed by offset. Blank
// lines are passed over, and any other that does not fit is a bad record: see [Emitter.BadRecord].
// Fields that T lacks cost little, so declare only those that you need. See [Plan.Lines] for path.
func JSONLines[T any](p *Plan, path string) Data[int64, T] {
	if err := codec.CheckJSONInput(reflect.TypeFor[T]()); err != nil {
		p.refuse(fmt.Errorf("JSONLines: %w", err))
	}
	return source(p, plan.Input{Path: path}, format.Layout{}, func(t *taskRun, emit func(int64, T)) func(*format.Input) {
		var zero T
		val, unchecked := new(T), linesCheckedForNames
		return func(in *format.Input) {
			for t.next(in) {
				line := bytes.TrimSpace(t.record)
				if len(line) == 0 {
					t.inputRecords--
					continue
				}
				if unchecked > 0 {
					unchecked--
					if err := codec.CheckJSONNames(line, reflect.TypeFor[T](), format.ColumnKey); err != nil {
						t.fail(task.FatalError{Err: err})
						return
					}
				}
				*val = zero
				if err := codec.DecodeJSON(line, val); err != nil {
					t.skip(nil, err)
				} else {
					emit(t.offset, *val)
				}
			}
		}
	})
}

// WriteJSON writes JSON Lines, with one object for each record. The fields of a struct key and of a
// struct value stand side by side in it; any other key or value is under "key" or "value". After
// [Data.Values], each line is the value alone. See [Data.WriteText] for dir.
func (d Data[K, V]) WriteJSON(dir string, options ...Option) {
	appendRecord, err := codec.JSONRecords[K, V]()
	if err != nil {
		d.plan.refuse(fmt.Errorf("WriteJSON: %w", err))
	}
	d.write(dir, options, func(t *taskRun) func([]byte, K, V) []byte {
		cell := new(record[K, V])
		return func(dst []byte, key K, val V) []byte {
			*cell = record[K, V]{key, val}
			dst, err := appendRecord(dst, &cell.Key, &cell.Value)
			if err != nil {
				t.fail(task.FatalError{Err: fmt.Errorf("WriteJSON: %w", err)})
			}
			return append(dst, '\n')
		}
	}).refuseOutsideCSV(d.plan)
}
