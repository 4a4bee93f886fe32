package main

import "github.com/rackfold/rackfold/bench/internal/verify"

// The peers read the time as an integer, which is cheaper to sort than its text.
var secondarySortJob = job{
	name: "secondarysort", input: logs(1 * gb), rules: verify.SecondarySort,
	rackfold: rackfoldExample("secondarysort"),
	peers: []side{
		duckDBQuery(`SELECT url, ` + rankByTime + `, time FROM ` + duckDBTSV("$input1", "url", "time BIGINT", "size")),
		sparkQuery(`SELECT concat(url, '\t', `+rankByTime+`, '\t', time) FROM (
			SELECT substring_index(value, '\t', 1) AS url,
				bigint(substring_index(substring_index(value, '\t', 2), '\t', -1)) AS time
			FROM lines)`, sparkLines("lines")),
		hadoopJob("secondarysort"),
	},
	targets: goJobTargets,
}

const rankByTime = `row_number() OVER (PARTITION BY url ORDER BY time)`
