package main

import (
	_ "embed"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/rackfold/rackfold/bench/internal/verify"
)

var (
	streamingJobs = []job{
		streamingCat("streaming-cat", 1*gb), streamingCat("streaming-small", 1*mb).aimingAt(timesPeer(25, hadoopEngine)),
		streamingNumericJob, streamingAwkJob, streamingAggregateJob, streamingPythonJob,
	}
	pipelineTargets = append([]target{timesPeer(2, gnuEngine)}, streamingTargets...)
	catAndCat       = []string{"-mapper", "cat", "-reducer", "cat"}
)

func streamingCat(name string, size int64) job {
	return streaming(job{name: name, input: lines(size), rules: verify.Shuffle, targets: pipelineTargets}, `cat "$1" | tuned_sort -k1,1 | cat`, catAndCat...)
}

var streamingNumericJob = streaming(
	job{name: "streaming-numeric", input: logs(300 * mb), rules: verify.NumericShuffle, targets: pipelineTargets},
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
		name: "streaming-awk", input: words(200 * mb), rules: verify.WordCount, targets: pipelineTargets,
		scripts: map[string]string{
			"words.awk": `{ for (i = 1; i <= NF; i++) print $i "\t1" }`,
			"sum.awk":   awkSum,
		},
	},
	`mawk -f "$SCRIPTS/words.awk" "$1" | tuned_sort -k1,1 | mawk -f "$SCRIPTS/sum.awk"`,
	"-mapper", "mawk -f words.awk", "-combiner", "mawk -f sum.awk", "-reducer", "mawk -f sum.awk",
)

var streamingAggregateJob = streaming(
	job{
		name: "streaming-aggregate", input: words(200 * mb), rules: verify.WordCount, targets: streamingTargets,
		scripts: map[string]string{"words.awk": `{ for (i = 1; i <= NF; i++) print "LongValueSum:" $i "\t1" }`},
	},
	"", "-mapper", "mawk -f words.awk", "-reducer", "aggregate",
)

//go:embed words.py
var pythonWords string

const pythonJobName = "streaming-python"

var streamingPythonJob = streaming(
	job{
		name: pythonJobName, input: words(200 * mb), rules: verify.WordCount, scripts: map[string]string{"words.py": pythonWords},
		ownTime: pythonTime, targets: []target{withinOwnTime(1.25, "Python's")},
	},
	"", "-mapper", "python3 words.py", "-reducer", "python3 words.py sum",
)

// pythonTime reads the counter to which each Python process has added its CPU time.
func pythonTime(h *harness, _ []string) (time.Duration, error) {
	log, err := os.ReadFile(h.logPath(pythonJobName + "-" + rackfoldEngine.name))
	if err != nil {
		return 0, err
	}
	found := regexp.MustCompile(`child milliseconds=(\d+)`).FindSubmatch(log)
	if found == nil {
		return 0, fmt.Errorf("no counter of the children's time in:\n%s", log)
	}
	return time.ParseDuration(string(found[1]) + "ms")
}
