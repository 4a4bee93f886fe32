package rackfold

import (
	"fmt"
	"strings"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
)

// View is bytes on loan: it is good until the function that was given it returns, or until the next
// value of the same key is read. It spares a copy. Emitting it is safe; to keep it, copy it.
type View = codec.View

// Lines reads text. Each value is a line without its ending, and its key is its offset in its file.
//
// path is a file, a folder, a glob, or several of those with commas between. Names that start with _ or
// . are hidden, and files that end in .gz, .zst, .bz2, .deflate, .snappy or .lz4 are decompressed. LF,
// CRLF and CR each end a line, and a UTF-8 byte order mark is dropped; all other bytes pass untouched.
func (p *Plan) Lines(path string) Data[int64, string] {
	return rawSource[string](p, plan.Input{Path: path}, format.Layout{})
}

// LineViews is [Plan.Lines] without the copy of each line.
func (p *Plan) LineViews(path string) Data[int64, View] {
	return rawSource[View](p, plan.Input{Path: path}, format.Layout{})
}

// KeyValueLines reads lines as [Data.WriteText] writes them: the key is the text before the first tab,
// and the value is the rest.
func (p *Plan) KeyValueLines(path string) Data[string, string] {
	separator := settings.KeyValueSeparator.Get(p.settings)[:1]
	return Map(p.Lines(path), func(_ int64, line string, out *Emitter[string, string]) error {
		key, value, _ := strings.Cut(line, separator)
		out.Emit(key, value)
		return nil
	})
}

// NLines is [Plan.Lines] with a task for every n lines, for input in which each line stands for much work.
func (p *Plan) NLines(path string, n int) Data[int64, string] {
	if n < 1 {
		p.refuse(fmt.Errorf("NLines: a task of %d lines is impossible", n))
	}
	return rawSource[string](p, plan.Input{Path: path, Splitting: plan.ByLines, Lines: n}, format.Layout{})
}

// WholeFiles reads each file as one record, keyed by its path and decompressed as for [Plan.Lines]. For
// files that are too large for that, use [ReadFiles].
func (p *Plan) WholeFiles(path string) Data[string, []byte] {
	return source(p, plan.Input{Path: path}, format.Layout{Kind: format.Streams}, func(t *taskRun, emit func(string, []byte)) func(*format.Input) {
		return func(in *format.Input) {
			content, err := in.ReadAll(t.MaxRecord())
			if t.failAt("", err); err == nil {
				t.countInput()
				emit(t.file, content)
			}
		}
	})
}

// FixedLength reads records of the given number of bytes, keyed by offset. See [Plan.Lines] for path.
func (p *Plan) FixedLength(path string, length int) Data[int64, View] {
	if length < 1 {
		p.refuse(fmt.Errorf("FixedLength: a record of %d bytes is impossible", length))
	}
	return rawSource[View](p, plan.Input{Path: path}, format.Layout{Kind: format.Fixed, RecordLength: length})
}

// Range has the keys from 0 to n-1, for jobs that make data. Each map gets a stretch of them, in order.
func (p *Plan) Range(n int64) Data[int64, struct{}] {
	if n < 0 {
		p.refuse(fmt.Errorf("Range: the number of rows is %d, but cannot be negative", n))
	}
	return rawSource[struct{}](p, plan.Input{Generated: true, Rows: n}, format.Layout{})
}

func rawSource[V any](p *Plan, input plan.Input, layout format.Layout) Data[int64, V] {
	values, err := codec.ForValue[V]()
	p.refuse(err)
	return source(p, input, layout, func(t *taskRun, emit func(int64, V)) func(*format.Input) {
		decoder := values.NewDecoder()
		return func(in *format.Input) {
			for t.next(in) {
				emit(t.offset, decoder.Decode(t.record))
			}
		}
	})
}

// splitReader returns, for one task, the function that emits the records of a split.
type splitReader[K, V any] func(t *taskRun, emit func(K, V)) func(*format.Input)

func source[K, V any](p *Plan, input plan.Input, layout format.Layout, reader splitReader[K, V]) Data[K, V] {
	layout.RefuseCompressed = true
	return Data[K, V]{plan: p, route: route{origin: &origin{input: input, layout: layout}}, feed: reader.feed}
}

func (reader splitReader[K, V]) feed(t *taskRun, emit func(K, V)) {
	read := reader(t, emit)
	for in := range t.Files {
		t.file = t.Split.Path
		read(in)
		if t.position = nowhere; t.err != nil {
			return
		}
	}
}

// next moves the task to the split's next record.
func (t *taskRun) next(in *format.Input) (ok bool) {
	if t.err == nil {
		if t.offset, t.record, ok = in.Next(); ok {
			t.countInput()
		}
	}
	return ok
}
