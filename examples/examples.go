// Package examples holds the jobs behind `rackfold example`. They use only the public API, so any of
// them becomes a program of its own with
//
//	func main() { rackfold.Main(examples.WordCount) }
package examples

// Paths are the arguments of a job with one input and one output.
type Paths struct {
	In  string `help:"a file, a folder, a glob, or several with commas between"`
	Out string `help:"the folder to write; it must not exist"`
}
