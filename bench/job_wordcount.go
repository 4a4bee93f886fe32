package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rackfold/rackfold/bench/internal/dataset"
	"github.com/rackfold/rackfold/bench/internal/verify"
)

var (
	wordCountJob = wordCount("wordcount", words(1*gb), duckDBWordCount("$input1"), gnuWordCount, sparkWordCount, hadoopExample("wordcount"))

	wordCountJobs = []job{
		wordCountJob,
		wordCount("wordcount-small", words(1*mb), wordCountJob.peers...).aimingAt(timesPeer(25, hadoopEngine)),
		plain(wordCount("wordcount-plain", words(1*gb), duckDBWordCount("$input1"), hadoopExample("wordcount"))),
		wordCount("wordcount-non-ascii", textInput("world-words", dataset.WorldWords, 1*gb), duckDBWordCount("$input1"), hadoopExample("wordcount")),
		// A table of all these words would not fit mawk's memory, so GNU's side sorts them.
		wordCount("wordcount-distinct", textInput("distinct-words", dataset.DistinctWords, 1*gb), duckDBWordCount("$input1"),
			gnuPipeline(`tr ' ' '\n' < "$1" | tuned_sort | uniq -c | mawk '{ print $2 "\t" $1 }'`), hadoopExample("wordcount")),
		wordCount("wordcount-small-files", smallFiles(1*gb, 20_000), duckDBWordCount("$input1 || '/*'"), hadoopExample("wordcount",
			"mapreduce.job.inputformat.class=org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat",
			fmt.Sprint("mapreduce.input.fileinputformat.split.maxsize=", 128*mib)),
		).beside("one file", wordCountJob, timeWithin(2)),
	}
)

func wordCount(name string, in input, peers ...side) job {
	return job{name: name, input: in, rules: verify.WordCount, rackfold: rackfoldExample("wordcount"), peers: peers, targets: goJobTargets}
}

// plain shows what a user gets from the README's program, with no help from rackfold.Words.
func plain(j job) job {
	j.rackfold = goJob("wordcount-plain")
	return j
}

// smallFiles is the words of one file, cut into many.
func smallFiles(size int64, files int) input {
	generate := func(ctx context.Context, h *harness, size int64) error {
		const whole = "_whole"
		if err := h.generateFile(ctx, whole, dataset.Words, size); err != nil {
			return err
		}
		path := filepath.Join(h.outputDir(), whole)
		if _, err := firstLine(ctx, "split", "-d", "-a", "6", "-n", fmt.Sprint("l/", files), path, strings.TrimSuffix(path, whole)); err != nil {
			return err
		}
		return os.Remove(path)
	}
	return input{name: fmt.Sprint("words-in-", files, "-files"), size: size, generate: generate}
}

func duckDBWordCount(path string) side {
	return duckDBQuery(`SELECT word, count(*) FROM (SELECT unnest(string_split(line, ' ')) AS word FROM ` + duckDBTSV(path, "line") + `)
		GROUP BY word ORDER BY word`)
}

// Like MapReduce, it orders the words only within each part.
var sparkWordCount = sparkQuery(`SELECT concat(word, '\t', count(*)) FROM (SELECT explode(split(value, ' ')) AS word FROM lines)
	GROUP BY word SORT BY word`, sparkLines("lines"))

// awkSum adds up sorted word<TAB>count lines. Joining "" makes mawk compare a word such as "nan" as text.
const awkSum = `$1 "" != w { if (NR > 1) printf "%s\t%.0f\n", w, n; w = $1 ""; n = 0 } { n += $2 } END { if (NR > 0) printf "%s\t%.0f\n", w, n }`

// One mawk per core counts a share of the file, as a mapper with a combiner would.
var gnuWordCount = gnuPipeline(`
	mappers=()
	for share in $(seq "$CORES"); do
		split -n "l/$share/$CORES" "$1" |
			mawk '{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) printf "%s\t%.0f\n", w, n[w] }' > "counts.$share" &
		mappers+=($!)
	done
	for mapper in "${mappers[@]}"; do wait "$mapper"; done
	tuned_sort -k1,1 counts.* |
		mawk '` + awkSum + `'`)
