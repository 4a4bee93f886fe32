package rackfold_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rackfold/rackfold"
)

type args struct{ In, Out string }

func wordCount(p *rackfold.Plan, a args) {
	rackfold.Map(p.Lines(a.In), words).Fold("count", rackfold.Sum).WriteText(a.Out)
}

func words(_ int64, line string, out *rackfold.Emitter[string, int]) error {
	for w := range rackfold.Words(line) {
		out.Emit(w, 1)
	}
	return nil
}

// In a program, all that main needs is rackfold.Main(wordCount), which takes In and Out from the
// command line. This does the same by hand, after rackfold.Init(wordCount).
func Example() {
	out := filepath.Join(os.TempDir(), "counts")
	if _, err := rackfold.Run(context.Background(), wordCount, args{"testdata/hamlet.txt", out}, rackfold.Overwrite()); err != nil {
		log.Fatal(err)
	}
	part, err := os.ReadFile(filepath.Join(out, "part-r-00000"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", part)
	// Output:
	// be	2
	// not	1
	// or	1
	// to	2
}
