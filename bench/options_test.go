package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestChooseJobs(t *testing.T) {
	for _, tc := range []struct{ jobs, peers, want string }{
		{"sort", "none", "sort: rackfold;"},
		{"terasort,sort", "gnu,hadoop", "terasort: rackfold hadoop;sort: rackfold gnu hadoop;"},
		{"srot", "none", `-jobs: "srot" is not one of wordcount, wordcount-small`},
		{"sort", "duck", `-peers: "duck" is not one of duckdb, gnu`},
	} {
		var got strings.Builder
		jobs, err := chooseJobs(tc.jobs, tc.peers)
		if err != nil {
			got.WriteString(err.Error())
		}
		for _, j := range jobs {
			fmt.Fprint(&got, j.name, ":")
			for _, s := range j.sides() {
				fmt.Fprint(&got, " ", s.engine.name)
			}
			got.WriteString(";")
		}
		if !strings.HasPrefix(got.String(), tc.want) {
			t.Errorf("-jobs %s -peers %s: got %q, want %q", tc.jobs, tc.peers, &got, tc.want)
		}
	}
}
