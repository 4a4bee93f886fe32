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
		if split := out.task.Split; split.Length < split.FileSize {
			return readPart(in, *out, read)
		}
		return returnedBy(read, read(in.Stream, out))
	})
}

// A total order's sample takes at most this many records of a file, whatever their offsets.
const maxSampledPerFile = 10_000

// enoughRead unwinds the user's reader, which has no other way to be stopped between records.
type enoughRead struct{}

// readPart reads the start of a file, for a trial run or a total order's sample.
func readPart[V any](in *format.Input, out Emitter[int64, V], read func(io.Reader, *Emitter[int64, V]) error) (err error) {
	file, end := in.Part()
	emit, records := out.emit, 0
	out.emit = func(offset int64, val V) {
		if records++; offset >= end() || out.task.Sampling() && records > maxSampledPerFile {
			panic(enoughRead{})
		}
		emit(offset, val)
	}
	defer func() {
		if value := recover(); value != nil && value != (enoughRead{}) {
			err = panicError(value)
		}
	}()
	return returnedBy(read, read(file, &out))
}

// ReadSplits is [ReadFiles] for a format in which a record's start can be found from any offset. Each
// call gets a whole file, and must emit the records that start from start up to, but not at, end.
func ReadSplits[V any](p *Plan, path string, read func(file *io.SectionReader, start, end int64, out *Emitter[int64, V]) error) Data[int64, V] {
	return ownSource(p, path, format.Sections, func(in *format.Input, out *Emitter[int64, V]) error {
		split := out.task.Split
		return returnedBy(read, read(io.NewSectionReader(in, 0, split.FileSize), split.Start, split.End(), out))
	})
}

func ownSource[V any](p *Plan, path string, kind format.Kind, read func(*format.Input, *Emitter[int64, V]) error) Data[int64, V] {
	reader := p.newStage()
	d := source(p, plan.Input{Path: path}, format.Layout{Kind: kind}, func(t *taskRun, emit func(int64, V)) func(*format.Input) {
		out := newEmitter(t, reader, func(offset int64, val V) {
			if t.err == nil {
				t.offset = offset
				t.countInput()
				emit(offset, val)
				t.offset = noOffset
			}
		})
		return func(in *format.Input) { t.fail(read(in, out)) }
	})
	d.stages = []*stage{reader}
	return d
}
