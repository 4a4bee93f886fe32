package rackfold_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rackfold/rackfold"
)

type query struct {
	In        string
	MinLength int
}

func longWords(p *rackfold.Plan, q query) {
	rackfold.Map(p.Lines(q.In), func(_ int64, line string, out *rackfold.Emitter[string, int]) error {
		for w := range rackfold.Words(line) {
			if len(w) >= q.MinLength {
				out.Emit(w, 1)
			} else {
				out.Counter("words", "short").Add(1)
			}
		}
		return nil
	}).Fold("count", rackfold.Sum).Keep("counts")
}

// A program with its own main starts with rackfold.Init(longWords). It can then run the plan, and read
// its counters and records back.
func ExampleRun() {
	result, err := rackfold.Run(context.Background(), longWords, query{In: "testdata/hamlet.txt", MinLength: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("short words:", result.Counter("words", "short"))
	err = rackfold.Each(result, "counts", func(word string, n int) error {
		fmt.Println(word, n)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// short words: 5
	// not 1
}
