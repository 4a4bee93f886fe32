package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// streamBox runs Streaming jobs from "in" to "out". Their commands know its folder as $BOX.
type streamBox struct {
	*sandbox.Box
	t *testing.T
}

func newStreamBox(t *testing.T, files ...string) streamBox {
	t.Helper()
	b := sandbox.New(t, files...)
	b.Env = []string{"BOX=" + b.Dir}
	return streamBox{b, t}
}

// job prepares a run. The words of options have no spaces inside them; those of more may.
func (b streamBox) job(options string, more ...string) *sandbox.Process {
	args := slices.Concat([]string{"streaming"}, strings.Fields(options), more)
	if !slices.Contains(args, "-input") {
		args = append(args, "-input", "in")
	}
	if !slices.Contains(args, "-output") {
		args = append(args, "-output", "out")
	}
	return b.Command(args...)
}

func (b streamBox) start(options string, more ...string) *sandbox.Process {
	b.t.Helper()
	p := b.job(options, more...)
	b.Must(p.Start())
	return p
}

func (b streamBox) run(status int, options string, more ...string) *sandbox.Process {
	b.t.Helper()
	return b.start(options, more...).Exit(status)
}

// script writes a shell script, and returns the options that make it a stage.
func (b streamBox) script(role, body string) string {
	b.Write(role+".sh", "#!/bin/sh\n"+body+"\n")
	return " -files " + role + ".sh -" + role + " " + role + ".sh "
}

func (b streamBox) want(what string, got, want any) {
	b.t.Helper()
	if got != want {
		b.t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func (b streamBox) wantTold(p *sandbox.Process, text string, times int) {
	b.t.Helper()
	if got := strings.Count(p.Err.String(), text); got != times {
		b.t.Errorf("%q: stderr has %q %d times, want %d:\n%s", p.Args[1:], text, got, times, &p.Err)
	}
}

// attempts counts those that the history says were started.
func (b streamBox) attempts() int {
	return strings.Count(strings.Join(b.Read("state/rackfold/jobs/*/events.jsonl"), ""), `"attempt_started"`)
}
