package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rackfold/rackfold/bench/internal/verify"
	"github.com/rackfold/rackfold/internal/testenv/cluster"
)

const (
	uber        = "mapreduce.job.ubertask.enable=true"
	fourParts   = "mapreduce.job.reduces=4"
	chainLength = 10
)

// clusterJobs need root, and so run only when they are named.
var clusterJobs = []job{
	yarnExample("yarn-terasort", "terasort", teraRows(2*gb), verify.TeraSort, 8, fourParts),
	yarnExample("yarn-wordcount", "wordcount", words(1*gb), verify.WordCount, 20, fourParts),
	yarnExample("yarn-small", "wordcount", words(1*mb), verify.WordCount, 10, uber),
	yarnStreaming(),
	yarnChain(),
	hdfsCopy("hdfs-write", `"$@" -put "$0" `+clusterOutput),
	hdfsCopy("hdfs-read", `"$@" -cat '`+clusterInput+`/*' > "$OUT/part"`),
}

func yarnJob(name string, in input, rules verify.Rules, factor float64, ours, stock func(*harness) []string) job {
	fromMaster := func(command func(*harness) []string) func(*harness, []string) []string {
		return func(h *harness, _ []string) []string { return benchCluster.On(cluster.Master, command(h)...) }
	}
	return job{
		name: name, input: in, rules: rules, onCluster: true, targets: []target{timesPeer(factor, stockEngine)},
		rackfold: side{rackfoldEngine, fromMaster(ours)}, peers: []side{{stockEngine, fromMaster(stock)}},
	}
}

func yarnExample(name, example string, in input, rules verify.Rules, factor float64, stockSetting string) job {
	paths := []string{clusterInput, clusterOutput}
	return yarnJob(name, in, rules, factor, func(h *harness) []string {
		return slices.Concat([]string{h.rackfoldPath, "example", example}, defines(h.settings...), paths)
	}, func(h *harness) []string {
		return h.stock.Example(slices.Concat([]string{example}, stockTuning(stockSetting), paths)...)
	})
}

func yarnStreaming() job {
	args := slices.Concat(catAndCat, []string{"-numReduceTasks", "4", "-input", clusterInput, "-output", clusterOutput})
	return yarnJob("yarn-streaming", lines(1*gb), verify.Shuffle, 4, func(h *harness) []string {
		return slices.Concat([]string{h.rackfoldPath, "streaming"}, defines(h.settings...), args)
	}, func(h *harness) []string { return h.stock.Streaming(append(stockTuning(), args...)...) })
}

// yarnChain is Streaming jobs, each of which reads the one before.
func yarnChain() job {
	pipeline, input := "steps:\n", clusterInput
	for i := range chainLength {
		pipeline += fmt.Sprintf("  s%d:\n    input: %s\n    mapper: cat\n    reducer: cat\n", i, input)
		input = fmt.Sprint("step:s", i)
	}
	inTurn := fmt.Sprintf(`in=%s; for out in $(seq -f %s%%g %d) %[2]s; do "$@" -input $in -output $out -mapper cat -reducer cat; in=$out; done`, clusterInput, clusterOutput, chainLength-1)
	j := yarnJob("yarn-chain", lines(1*mb), verify.Shuffle, 20, func(h *harness) []string {
		return slices.Concat([]string{h.rackfoldPath, "run", filepath.Join(h.runDir(), "chain.yaml"), "--rerun", "s0"}, defines(h.settings...))
	}, func(h *harness) []string {
		return append([]string{"sh", "-ec", inTurn, "sh"}, h.stock.Streaming(stockTuning(uber)...)...)
	})
	j.scripts = map[string]string{"chain.yaml": pipeline + "    output: " + clusterOutput + "\n"}
	return j
}

// hdfsCopy runs a script on a node. It has the input's folder in $0, and the fs command in $@.
func hdfsCopy(name, script string) job {
	with := func(fs func(*harness) []string) func(*harness, []string) []string {
		return func(h *harness, inputs []string) []string {
			return benchCluster.On(cluster.Nodes[0], append([]string{"env", "OUT=" + h.outputDir(), "sh", "-ec", script, filepath.Dir(inputs[0])}, fs(h)...)...)
		}
	}
	return job{
		name: name, input: lines(2 * gb), rules: verify.Copy, onCluster: true, targets: []target{timesPeer(1, stockEngine)},
		rackfold: side{copyEngine, with(func(h *harness) []string { return []string{h.rackfoldPath, "fs"} })},
		peers:    []side{{stockEngine, with(func(h *harness) []string { return h.stock.Class("fs.FsShell", "-D", "io.file.buffer.size=131072") })}},
	}
}
