package main

import (
	"fmt"

	"github.com/rackfold/rackfold/bench/internal/dataset"
	"github.com/rackfold/rackfold/bench/internal/verify"
)

const thousandReducers = "mapreduce.job.reduces=1000"

var (
	sortJobs = []job{
		textSort("sort", lines(2*gb), "payload").against(sparkSort),
		textSort("logsort", logs(1*gb), "time", "size").against(sparkSort),
		{
			name: "terasort", input: teraRows(2 * gb), rules: verify.TeraSort,
			rackfold: rackfoldExample("terasort"), peers: []side{hadoopExample("terasort")}, targets: []target{timesPeer(8, hadoopEngine)},
		},
		shapedSort("prefix", dataset.Prefixed(80, 70), textInput("long-keys", dataset.Prefixed(80, 0), 1*gb)),
		shapedSort("rising", dataset.Rising, lines(1*gb)),
		shapedSort("falling", dataset.Falling, lines(1*gb)),
		shapedSort("hot-key", dataset.OneHotKey, lines(1*gb)),
		{
			name: "sort-large-values", input: textInput("large-values", dataset.LargeValues, 1*gb), rules: verify.TextSort, targets: goJobTargets,
			rackfold: rackfoldExample("sort"), peers: []side{gnuSort, hadoopJob("sort")}, // DuckDB runs out of memory
		},
		{
			name: "sort-1000-reducers", input: lines(1 * gb), rules: verify.TextSort, targets: goJobTargets,
			rackfold: rackfoldExample("sort", thousandReducers), peers: sortPeers([]string{"payload"}, thousandReducers),
		},
		sortIn("sort-256mb", 256, 2*gb).aimingAt(noProcessAboveMiB(256)),
		sortIn("sort-10gb", 512, 10*gb).against(duckDBSort("payload")).aimingAt(timesFastestPeer(2)).
			beside("a tenth of it", sortIn("", 512, 1*gb), cpuWithin(12), memoryWithin(1)),
		onMoreCores(sortIn("sort-cores", 1024, 1*gb)),
		onMoreCores(wordCount("wordcount-cores", words(1*gb)).aimingAt()),
	}

	gnuSort   = gnuPipeline(`tuned_sort -k1,1 "$1"`)
	sparkSort = sparkQuery(`SELECT value FROM (SELECT substring_index(value, '\t', 1) AS key, value FROM lines) ORDER BY key`, sparkLines("lines"))
)

// textSort orders lines by their first field, which the named ones follow.
func textSort(name string, in input, otherFields ...string) job {
	return job{name: name, input: in, rules: verify.TextSort, rackfold: rackfoldExample("sort"), peers: sortPeers(otherFields), targets: goJobTargets}
}

func sortPeers(otherFields []string, hadoopSettings ...string) []side {
	return []side{duckDBSort(otherFields...), gnuSort, hadoopJob("sort", hadoopSettings...)}
}

func duckDBSort(otherFields ...string) side {
	return duckDBQuery(`SELECT * FROM ` + duckDBTSV("$input1", append([]string{"key"}, otherFields...)...) + ` ORDER BY key`)
}

// shapedSort also sorts random keys of the same size and number.
func shapedSort(name string, shape dataset.Shape, random input) job {
	return textSort("sort-"+name, textInput(name+"-lines", shape, random.size), "payload").
		beside("random keys", textSort("", random), timeWithin(3))
}

// sortIn gives each worker that much memory.
func sortIn(name string, memoryMB int, size int64) job {
	return job{
		name: name, input: lines(size), rules: verify.TextSort,
		rackfold: rackfoldExample("sort", fmt.Sprint("mapreduce.map.memory.mb=", memoryMB), fmt.Sprint("mapreduce.reduce.memory.mb=", memoryMB)),
	}
}

func onMoreCores(j job) job {
	alone := j
	alone.cores = 1
	return j.beside("one core", alone, speedUpOf(1.8))
}
