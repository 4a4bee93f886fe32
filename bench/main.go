// Bench times Rackfold against DuckDB, GNU sort, Spark and Hadoop on the same
// data, cores and memory, checks that their outputs agree, and prints the
// results as Markdown. Progress goes to stderr.
//
//	go run ./bench                            # everything
//	go run ./bench -jobs sort -peers duckdb   # one comparison
//	go run ./bench -scale 0.01 -runs 1        # a smoke test
//	go run ./bench -jobs cluster              # on real YARN and HDFS, as root
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/rackfold/rackfold/bench/internal/measure"
)

func main() {
	measure.SuperviseIfAsked()
	log.SetFlags(0)
	opts, err := parseOptions(os.Args[1:])
	if err == nil {
		err = run(opts)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(opts options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	machine, err := measure.ThisMachine()
	if err != nil {
		return err
	}
	if opts.cores > machine.Cores {
		return fmt.Errorf("-cores is %d, but only %d are available", opts.cores, machine.Cores)
	}
	h := &harness{options: opts}
	defer func() { err = errors.Join(err, os.RemoveAll(h.runDir()), h.stopCluster()) }()
	versions, err := h.installEngines(ctx)
	if err != nil {
		return err
	}
	fmt.Print(formatHeader(machine, opts, versions))
	for _, j := range opts.jobs {
		compared, err := h.compare(ctx, j)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		fmt.Print(formatComparison(j, opts.scale, compared))
	}
	return nil
}
