package main

import (
	"os"
	"regexp"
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

func TestEachVerbsHelpHasAnExample(t *testing.T) {
	help := func(args ...string) string {
		p := sandbox.New(t).Command()
		p.Args = append(append(p.Args[:1], args...), "--help")
		_ = p.Run() // fs takes it for a wrong command line, as Hadoop does
		return p.Out.String() + p.Err.String()
	}
	verbs := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(help(), -1)
	if len(verbs) < 10 {
		t.Fatalf("found only %q", verbs)
	}
	for _, verb := range verbs {
		if name := verb[1]; name != "help" && name != "completion" && !regexp.MustCompile(`Examples?:\n  rackfold `+name).MatchString(help(name)) {
			t.Errorf("%s has no example", name)
		}
	}
}
