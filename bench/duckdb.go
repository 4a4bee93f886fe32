package main

import (
	"cmp"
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

// duckDBQuery writes a query's rows, separated by tabs. The parameters $input1, $input2 and so on are the inputs' paths.
func duckDBQuery(query string) side { return sqlSide(duckDBEngine, duckDBScript, query) }

// duckDBTSV is the SQL that reads tab-separated text, with no quoting or detection to pay for.
func duckDBTSV(path string, columns ...string) string {
	return `read_csv(` + path + `, ` + duckDBColumns(columns...) +
		`, delim = '\t', quote = '', escape = '', header = false, auto_detect = false)`
}

// duckDBColumns is a reader's schema. A column is "name TYPE", or just the name for text.
func duckDBColumns(columns ...string) string {
	entries := make([]string, len(columns))
	for i, column := range columns {
		name, sqlType, _ := strings.Cut(column, " ")
		entries[i] = fmt.Sprintf("'%s': '%s'", name, cmp.Or(sqlType, "VARCHAR"))
	}
	return "columns = {" + strings.Join(entries, ", ") + "}"
}
