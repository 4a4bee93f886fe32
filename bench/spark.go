package main

import (
	"context"
	_ "embed"
	"fmt"
)

const sparkVersion = "4.3.0"

//go:embed spark_query.py
var sparkScript string

var sparkEngine = &engine{name: "spark", install: func(ctx context.Context, h *harness) (string, error) {
	java, err := javaVersion(ctx)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Spark %s (%s)", sparkVersion, java), h.pipInstall(ctx, "pyspark", sparkVersion)
}}

// sparkQuery writes a query's one column as lines. The view lines(value) is the input.
func sparkQuery(query string) side { return sqlSide(sparkEngine, sparkScript, query) }
