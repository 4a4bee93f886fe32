package main

import (
	"context"
	_ "embed"
	"encoding/json"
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

// A sparkView says how to read one input. Its schema spares Spark a pass to infer one.
type sparkView struct {
	Name    string            `json:"name"`
	Format  string            `json:"format"`
	Schema  string            `json:"schema"`
	Options map[string]string `json:"options,omitempty"`
}

// sparkLines has each line in the column value. Cutting fields from it spares Spark its CSV parser.
func sparkLines(name string) sparkView {
	return sparkView{Name: name, Format: "text", Schema: "value STRING"}
}

// sparkQuery writes a query's one column as lines. It takes a view for each input.
func sparkQuery(query string, views ...sparkView) side {
	request, _ := json.Marshal(map[string]any{"sql": query, "views": views}) // Strings cannot fail.
	return sqlSide(sparkEngine, sparkScript, string(request))
}
