package main

import (
	"github.com/rackfold/rackfold/bench/internal/dataset"
	"github.com/rackfold/rackfold/bench/internal/verify"
)

// Every side names only the fields that the query uses, so that none converts the others.
var groupByJSONJob = job{
	name: "groupby-json", input: textInput("json-hits", dataset.JSONHits, 1*gb), rules: verify.GroupByJSON,
	rackfold: goJob("groupby-json"),
	peers: groupByPeers(
		`read_json($input1, `+duckDBColumns("page", "status INTEGER", "bytes BIGINT", "ms INTEGER")+
			`, format = 'newline_delimited', records = true, auto_detect = false)`,
		sparkView{Name: "hits", Format: "json", Schema: "page STRING, status INT, bytes BIGINT, ms INT"},
	),
	targets: queryTargets,
}

// The peers must name every column of a CSV file, but convert only those that the query uses.
var groupByCSVJob = job{
	name: "groupby-csv", input: textInput("csv-hits", dataset.CSVHits, 1*gb), rules: verify.GroupByCSV,
	rackfold: goJob("groupby-csv"),
	peers: groupByPeers(
		`read_csv($input1, `+duckDBColumns("time", "user", "page", "status INTEGER", "bytes BIGINT", "ms INTEGER", "agent")+
			`, delim = ',', quote = '"', escape = '"', header = true, auto_detect = false)`,
		sparkView{
			Name: "hits", Format: "csv",
			Schema:  "time STRING, user STRING, page STRING, status INT, bytes BIGINT, ms INT, agent STRING",
			Options: map[string]string{"header": "true"},
		},
	),
	targets: queryTargets,
}

func groupByPeers(duckDBHits string, sparkHits sparkView) []side {
	const byPage = ` WHERE status < 400 GROUP BY page`
	return []side{
		duckDBQuery(`SELECT page, count(*), sum(bytes), max(ms) FROM ` + duckDBHits + byPage),
		sparkQuery(`SELECT concat(page, '\t', count(*), '\t', sum(bytes), '\t', max(ms)) FROM `+sparkHits.Name+byPage, sparkHits),
	}
}
