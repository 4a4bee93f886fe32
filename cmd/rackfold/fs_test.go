package main

import (
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

func TestFSUsesTheStandardStreamsAndExitStatus(t *testing.T) {
	b := sandbox.New(t)
	put := b.Command("fs", "-D", "a=b", "-put", "-", "file")
	put.Stdin = strings.NewReader("piped\n")
	b.Must(put.Start())
	put.Exit(0)
	if cat := b.Run(1, "fs", "-cat", "file", "gone").Says("^cat: `gone': No such file or directory\n$"); cat.Out.String() != "piped\n" {
		t.Errorf("printed %q", &cat.Out)
	}
	b.Run(255, "fs").Says("Usage: rackfold fs")
}
