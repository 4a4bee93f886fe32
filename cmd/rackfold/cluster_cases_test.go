//go:build cluster

package main

import (
	"flag"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/clustertest"
)

var stride = flag.Int("stride", 8, "of the Streaming cases, run one in this many on the cluster")

func TestClusterGivesTheRecordedAnswers(t *testing.T) {
	for _, cases := range readCases(t) {
		for i := 1; i < len(cases); i += *stride {
			c := cases[i]
			if c.fields["local"] != nil {
				continue
			}
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				b := clustertest.Join(t, c.box(t))
				b.Upload()
				var options []string
				if i == 1 {
					options = []string{inContainers}
				}
				c.checkIn(t, b.Box, c.sweep()[0], func() { b.Download("out") }, options...)
			})
		}
	}
}
