package main

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
)

const duckDBVersion = "2.0.1"

//go:embed duckdb_query.py
var duckDBScript string

var duckDBEngine = &engine{name: "duckdb", install: func(ctx context.Context, h *harness) (string, error) {
	return "DuckDB " + duckDBVersion, h.pipInstall(ctx, "duckdb", duckDBVersion)
}}

// duckDBQuery writes a query's rows, separated by tabs. The parameter $input is the input's path.
func duckDBQuery(query string) side { return sqlSide(duckDBEngine, duckDBScript, query) }

// duckDBColumns is the SQL that reads the input as tab-separated text, with no quoting or detection to pay for.
func duckDBColumns(names ...string) string {
	columns := make([]string, len(names))
	for i, name := range names {
		columns[i] = fmt.Sprintf("'%s': 'VARCHAR'", name)
	}
	return `read_csv($input, columns = {` + strings.Join(columns, ", ") +
		`}, delim = '\t', quote = '', escape = '', header = false, auto_detect = false)`
}
