package rackfold

import (
	"fmt"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/task"
)

// View is bytes on loan: it is good until the function that was given it returns, or until the next
// value of the same key is read. It spares a copy. Emitting it is safe; to keep it, copy it.
type View = codec.View

// Lines reads text. Each value is a line without its ending, and its key is its offset in its file.
//
// path is a file, a folder, a glob, or several of those with commas between. Names that start with _ or
// . are hidden, and files that end in .gz, .zst or .deflate are decompressed. LF, CRLF and CR each end a
// line, and a UTF-8 byte order mark is dropped; all other bytes pass untouched.
func (p *Plan) Lines(path string) Data[int64, string] {
	return source[string](p, plan.Job{Input: path})
}

// LineViews is [Plan.Lines] without the copy of each line.
func (p *Plan) LineViews(path string) Data[int64, View] {
	return source[View](p, plan.Job{Input: path})
}

// FixedLength reads records of the given number of bytes, keyed by offset. See [Plan.Lines] for path.
func (p *Plan) FixedLength(path string, length int) Data[int64, View] {
	if length < 1 {
		p.refuse(fmt.Errorf("FixedLength: a record of %d bytes is impossible", length))
	}
	return source[View](p, plan.Job{Input: path, Body: task.Body{RecordLength: length}})
}

// Range has the keys from 0 to n-1, for jobs that make data. Each map gets a stretch of them, in order.
func (p *Plan) Range(n int64) Data[int64, struct{}] {
	if n < 0 {
		p.refuse(fmt.Errorf("Range: the number of rows is %d, but cannot be negative", n))
	}
	return source[struct{}](p, plan.Job{Generated: true, Rows: n})
}

func source[V any](p *Plan, job plan.Job) Data[int64, V] {
	values, err := codec.ForValue[V]()
	p.refuse(err)
	job.Settings = p.settings
	return Data[int64, V]{plan: p, job: job, feed: func(t *taskRun, emit func(int64, V)) {
		input, decoder := t.Input, values.NewDecoder()
		var records int64
		for t.err == nil {
			offset, record, ok := input.Next()
			if !ok {
				break
			}
			t.offset = offset
			records++
			emit(offset, decoder.Decode(record))
		}
		t.offset = noOffset
		t.Count(counters.MapInputRecords, records)
	}}
}
