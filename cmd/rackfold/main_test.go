package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

func TestMain(m *testing.M) {
	if sandbox.IsProgram() {
		main()
		return
	}
	os.Exit(m.Run())
}

// runExample takes a command line with no spaces inside its words.
func runExample(b *sandbox.Box, status int, line string) *sandbox.Process {
	return b.Run(status, strings.Fields("example "+line)...)
}

func TestWrongCommandLinesExitWith2(t *testing.T) {
	for line, want := range map[string]string{
		"examples":                    `Did you mean this\?\s+example`,
		"example wordcont in out":     `no example "wordcont"; there are wordcount, sort, grep, secondarysort, join, logstats, teragen, terasort, teravalidate`,
		"example wordcount in":        `OUT is missing\nusage: rackfold example wordcount \[options\] IN OUT`,
		"example sort a b out":        `too many arguments.* glob in quotes`,
		"example teragen many out":    `ROWS: "many" is not a number of rows`,
		"example teragen 99999999t o": `is not a number of rows`,
	} {
		sandbox.New(t).Run(2, strings.Fields(line)...).Says(want)
	}
}

func TestHelpAndVersionGoToStdout(t *testing.T) {
	for line, want := range map[string]string{
		"--help":                 "rackfold example wordcount README.md out",
		"version":                "Rackfold ",
		"example --help":         "teravalidate",
		"example teragen --help": "Usage: rackfold example teragen [options] ROWS OUT",
	} {
		b := sandbox.New(t)
		p := b.Command()
		p.Args = append(p.Args[:1], strings.Fields(line)...) // without the scratch setting, which only jobs take
		b.Must(p.Start())
		if p.Exit(0); !strings.Contains(p.Out.String(), want) || p.Err.Len() > 0 {
			t.Errorf("%s: want %q on stdout alone, got %q and %q", line, want, &p.Out, &p.Err)
		}
	}
}
