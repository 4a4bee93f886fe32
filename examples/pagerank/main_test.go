package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

func TestMain(m *testing.M) {
	rackfold.Init(rankOnce, writeShares)
	os.Exit(m.Run())
}

func TestRanksSettleWhereTheEquationsHold(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", "")
	b := sandbox.New(t, "links", "a b c\nb c\n\nc a d\n")
	b.Must(run(t.Context(), b.Path("links"), b.Path("out"), rackfold.Set("rackfold.history.dir", b.Path("state"))))
	rank := map[string]float64{}
	for line := range strings.Lines(b.Output("out")) {
		var name string
		var share float64
		_, err := fmt.Sscan(line, &name, &share)
		b.Must(err)
		rank[name] = share
	}
	for name, votes := range map[string]float64{"a": rank["c"] / 2, "b": rank["a"] / 2, "c": rank["a"]/2 + rank["b"], "d": rank["c"] / 2} {
		if want := (1-damping)/4 + damping*(votes+rank["d"]/4); math.Abs(rank[name]-want) > 1e-4 {
			t.Errorf("%s has %g, want %g", name, rank[name], want)
		}
	}
}
