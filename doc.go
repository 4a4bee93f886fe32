// Package rackfold runs MapReduce jobs that are written in Go, on more data than fits in memory.
//
// A program describes its work in a plan function, and hands that to [Main]:
//
//	type args struct{ In, Out string }
//
//	func main() { rackfold.Main(wordCount) }
//
//	func wordCount(p *rackfold.Plan, a args) {
//		rackfold.Map(p.Lines(a.In), words).Fold("count", rackfold.Sum).WriteText(a.Out)
//	}
//
//	func words(_ int64, line string, out *rackfold.Emitter[string, int]) error {
//		for w := range rackfold.Words(line) {
//			out.Emit(w, 1)
//		}
//		return nil
//	}
//
// # Rules
//
// Mappers and reducers run in worker processes, which are the same program started again. Each worker
// calls the plan function again with the same arguments, so it must build the same plan each time.
// Closures work, but what a task stores in a variable stays in its worker: send results on with
// [Emitter.Emit], or count them with [Emitter.Counter].
//
// A task that fails runs again, so it must be safe to repeat.
//
// What a mapper or a reducer is given is its own to keep, unless its type is [View]. A string shares a
// block of at most 32 KiB with its neighbours; to keep a few from a large input, use [strings.Clone].
//
// # Keys and values
//
// A key is an integer, a float, a string, a byte slice, a bool, a [time.Time], or an array or a struct of
// those. Keys sort in their natural order, structs field by field; the tag `rackfold:"desc"` reverses a
// field's. A value may also hold slices, maps and pointers. A type with MarshalBinary and
// UnmarshalBinary is stored by those, and sorts by those bytes.
//
// A type that would lose data, through an interface or an unexported field, is refused when the plan
// is built. The tag `rackfold:"-"` leaves a field out on purpose.
//
// One key's values arrive in input order: by file, then by offset, then in the order emitted.
package rackfold
