// Gojobs holds the benchmark's jobs that are written as any user would write
// them: on the public API, with no tuning.
//
//	gojobs PLAN [-D key=value] IN OUT
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rackfold/rackfold"
)

type paths struct{ In, Out string }

var plans = map[string]func(*rackfold.Plan, paths){
	"groupby-csv":     groupByCSV,
	"groupby-json":    groupByJSON,
	"wordcount-plain": wordCount,
}

func main() {
	names := slices.Sorted(maps.Keys(plans))
	var all []any
	for _, name := range names {
		all = append(all, plans[name])
	}
	rackfold.Init(all...)
	if len(os.Args) < 2 || plans[os.Args[1]] == nil {
		fmt.Fprintf(os.Stderr, "usage: gojobs %s IN OUT\n", strings.Join(names, "|"))
		os.Exit(2)
	}
	name := os.Args[1]
	os.Exit(rackfold.Command("gojobs "+name, plans[name], os.Args[2:]))
}
