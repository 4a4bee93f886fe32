package rackfold

import (
	"io"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
)

// ReadFiles reads a format of your own, with one call to read for each file. file is decompressed
// as for [Plan.Lines]. Emit each record under its offset, which errors in later mappers then cite.
//
// One file goes to one task. To share a large one among many, use [ReadSplits].
func ReadFiles[V any](p *Plan, path string, read func(file io.Reader, out *Emitter[int64, V]) error) Data[int64, V] {
	return ownSource(p, path, format.Streams, func(in *format.Input, out *Emitter[int64, V]) error {
		return returnedBy(read, read(in.Stream, out))
	})
}

// ReadSplits is [ReadFiles] for a format in which a record's start can be found from any offset. Each
// call gets a whole file, and must emit the records that start from start up to, but not at, end.
func ReadSplits[V any](p *Plan, path string, read func(file *io.SectionReader, start, end int64, out *Emitter[int64, V]) error) Data[int64, V] {
	return ownSource(p, path, format.Sections, func(in *format.Input, out *Emitter[int64, V]) error {
		split := out.task.Split
		return returnedBy(read, read(io.NewSectionReader(in, 0, split.FileSize), split.Start, split.End(), out))
	})
}

// A total order's sample takes this many records of a file that would else be read to its end.
const maxSampledPerFile = 10_000

// enoughSampled unwinds the user's reader, which has no other way to be stopped between records.
type enoughSampled struct{}

func ownSource[V any](p *Plan, path string, kind format.Kind, read func(*format.Input, *Emitter[int64, V]) error) Data[int64, V] {
	reader := new(stage)
	d := source(p, plan.Input{Path: path}, format.Layout{Kind: kind}, func(t *taskRun, emit func(int64, V)) func(*format.Input) {
		stopAt := int64(-1)
		out := newEmitter(t, reader, func(offset int64, val V) {
			if t.inputRecords == stopAt {
				panic(enoughSampled{})
			}
			if t.err == nil {
				t.offset = offset
				t.inputRecords++
				emit(offset, val)
				t.offset = noOffset
			}
		})
		return func(in *format.Input) {
			if t.Sampling() && kind == format.Streams && t.Split.Length < t.Split.FileSize {
				stopAt = t.inputRecords + maxSampledPerFile
				defer func() {
					stopAt = -1
					if value := recover(); value != nil && value != (enoughSampled{}) {
						t.fail(panicError(value))
					}
				}()
			}
			t.fail(read(in, out))
		}
	})
	d.stages = []*stage{reader}
	return d
}
