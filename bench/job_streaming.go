package main

import "github.com/rackfold/rackfold/bench/internal/verify"

var (
	streamingCatJob   = streamingCat("streaming-cat", 1*gb, timesPeer(2, gnuEngine))
	streamingSmallJob = streamingCat("streaming-small", 1*mb, timesPeer(25, hadoopEngine))
)

func streamingCat(name string, size int64, goal target) job {
	return streaming(
		job{name: name, input: lines(size), rules: verify.Shuffle, targets: []target{goal}},
		`cat "$1" | tuned_sort -k1,1 | cat`,
		"-mapper", "cat", "-reducer", "cat",
	)
}

var streamingNumericJob = streaming(
	job{name: "streaming-numeric", input: logs(300 * mb), rules: verify.NumericShuffle, targets: []target{timesPeer(2, gnuEngine)}},
	`cat "$1" | tuned_sort -k1,1 -k2,2nr | cat`,
	"-D", "stream.num.map.output.key.fields=2",
	"-D", "mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
	"-D", "mapreduce.partition.keycomparator.options=-k1,1 -k2,2nr",
	"-D", "mapreduce.partition.keypartitioner.options=-k1,1",
	"-partitioner", "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
	"-mapper", "cat", "-reducer", "cat",
)

var streamingAwkJob = streaming(
	job{
		name: "streaming-awk", input: words(200 * mb), rules: verify.WordCount, targets: []target{timesPeer(2, gnuEngine)},
		scripts: map[string]string{
			"words.awk": `{ for (i = 1; i <= NF; i++) print $i "\t1" }`,
			"sum.awk":   awkSum,
		},
	},
	`mawk -f "$SCRIPTS/words.awk" "$1" | tuned_sort -k1,1 | mawk -f "$SCRIPTS/sum.awk"`,
	"-mapper", "mawk -f words.awk", "-combiner", "mawk -f sum.awk", "-reducer", "mawk -f sum.awk",
)
