package main

import "github.com/rackfold/rackfold/bench/internal/verify"

// A job is one task, as each side would do it, and what Rackfold aims for.
type job struct {
	name     string
	input    input
	rules    verify.Rules
	scripts  map[string]string // by name; each side finds them in the run's folder
	rackfold side
	peers    []side
	targets  []target
	// onCluster is set if the sides find the input on HDFS.
	onCluster bool
}

func (j job) String() string { return j.name }

// sides lists Rackfold first.
func (j job) sides() []side { return append([]side{j.rackfold}, j.peers...) }

var allJobs = []job{
	{
		name: "wordcount", input: words(1 * gb), rules: verify.WordCount,
		rackfold: rackfoldExample("wordcount"),
		peers:    wordCountPeers,
		targets:  []target{timesFastestPeer(2)},
	},
	{
		name: "sort", input: lines(2 * gb), rules: verify.TextSort,
		rackfold: rackfoldExample("sort"),
		peers:    sortPeers("payload"),
		targets:  []target{timesFastestPeer(2)},
	},
	{
		name: "logsort", input: logs(1 * gb), rules: verify.TextSort,
		rackfold: rackfoldExample("sort"),
		peers:    sortPeers("time", "size"),
		targets:  []target{timesFastestPeer(2)},
	},
	{
		name: "terasort", input: teraRows(2 * gb), rules: verify.TeraSort,
		rackfold: rackfoldExample("terasort"),
		peers:    []side{hadoopExample("terasort")},
		targets:  []target{timesPeer(8, hadoopEngine)},
	},
	{
		name: "wordcount-small", input: words(1 * mb), rules: verify.WordCount,
		rackfold: rackfoldExample("wordcount"),
		peers:    wordCountPeers,
		targets:  []target{timesPeer(25, hadoopEngine)},
	},
	{
		name: "sort-256mb", input: lines(2 * gb), rules: verify.TextSort,
		rackfold: rackfoldExample("sort", "mapreduce.map.memory.mb=256", "mapreduce.reduce.memory.mb=256"),
		targets:  []target{noProcessAboveMiB(256)},
	},
	joinJob,
	secondarySortJob,
	groupByJSONJob,
	groupByCSVJob,
	plainWordCountJob,
	streamingCatJob,
	streamingNumericJob,
	streamingAwkJob,
	streamingSmallJob,
}

// queryTargets are for the jobs that SQL engines are built for.
var queryTargets = []target{timesPeer(2, sparkEngine), timesPeer(1, duckDBEngine)}

var (
	duckDBWordCount = duckDBQuery(`SELECT word, count(*) FROM (SELECT unnest(string_split(line, ' ')) AS word FROM ` + duckDBTSV("$input1", "line") + `)
		GROUP BY word ORDER BY word`)
	// Like MapReduce, it orders the words only within each part.
	sparkWordCount = sparkQuery(`SELECT concat(word, '\t', count(*)) FROM (SELECT explode(split(value, ' ')) AS word FROM lines)
		GROUP BY word SORT BY word`, sparkLines("lines"))
)

// awkSum adds up sorted word<TAB>count lines. Joining "" makes mawk compare a word such as "nan" as text.
const awkSum = `$1 "" != w { if (NR > 1) printf "%s\t%.0f\n", w, n; w = $1 ""; n = 0 } { n += $2 } END { if (NR > 0) printf "%s\t%.0f\n", w, n }`

var wordCountPeers = []side{
	duckDBWordCount,
	// One mawk per core counts a share of the file, as a mapper with a combiner would.
	gnuPipeline(`
		mappers=()
		for share in $(seq "$CORES"); do
			split -n "l/$share/$CORES" "$1" |
				mawk '{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) printf "%s\t%.0f\n", w, n[w] }' > "counts.$share" &
			mappers+=($!)
		done
		for mapper in "${mappers[@]}"; do wait "$mapper"; done
		tuned_sort -k1,1 counts.* |
			mawk '` + awkSum + `'`),
	sparkWordCount,
	hadoopExample("wordcount"),
}

// sortPeers order lines by their first field, which the named ones follow.
func sortPeers(otherFields ...string) []side {
	return []side{
		duckDBQuery(`SELECT * FROM ` + duckDBTSV("$input1", append([]string{"key"}, otherFields...)...) + ` ORDER BY key`),
		gnuPipeline(`tuned_sort -k1,1 "$1"`),
		sparkQuery(`SELECT value FROM (SELECT substring_index(value, '\t', 1) AS key, value FROM lines) ORDER BY key`, sparkLines("lines")),
	}
}
