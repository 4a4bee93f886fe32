package main

import "github.com/rackfold/rackfold/bench/internal/verify"

// plainWordCountJob shows what a user gets from the obvious program, with no help from rackfold.Words.
var plainWordCountJob = job{
	name: "wordcount-plain", input: words(1 * gb), rules: verify.WordCount,
	rackfold: goJob("wordcount-plain"),
	peers:    []side{duckDBWordCount, sparkWordCount},
	targets:  []target{timesPeer(1, duckDBEngine)},
}
