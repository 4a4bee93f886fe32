//go:build cluster

package main

import (
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/clustertest"
)

func TestClusterRunsAModuleThatImportsTheRelease(t *testing.T) {
	b := newPublishedBox(t)
	b.Write("main.go", b.example("README.md", "package main"))
	b.importLibrary()
	on := clustertest.Join(t, b.Box)
	on.Put("books/a.txt", "b a b\n")
	wantIn(t, b.sh("go run . "+inContainers+" 'books/*.txt' counts 2>&1"), "Submitted application")
	on.Download("counts").WantOutput("counts", "a\t1\nb\t2\n")
}

func TestClusterRunsTheGuidesFirstJob(t *testing.T) {
	b := newShellBox(t, "README.md", "b a b\n")
	clustertest.Join(t, b.Box)
	_, commands, _ := strings.Cut(b.example("docs/cluster.md", "export HADOOP_CONF_DIR"), "\n")
	wantIn(t, b.sh(commands), "node1", "b 2 a 1")
}
