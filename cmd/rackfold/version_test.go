package main

import (
	"regexp"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

func TestVersionStartsWithHadoops(t *testing.T) {
	b := sandbox.New(t)
	p := b.Command()
	p.Args = append(p.Args[:1], "version")
	b.Must(p.Start())
	// The pattern is mrjob's.
	if found := regexp.MustCompile(`^.*?([\d.]+)`).FindStringSubmatch(p.Exit(0).Out.String()); found == nil || found[1] != "3.4.2" {
		t.Errorf("mrjob would find %q in %q", found, &p.Out)
	}
}
