package main

import (
	"context"

	"github.com/rackfold/rackfold/bench/internal/dataset"
	"github.com/rackfold/rackfold/bench/internal/verify"
)

var joinJob = job{
	name: "join", input: visitsAndUsers(1 * gb), rules: verify.Join,
	rackfold: rackfoldExample("join"),
	peers: []side{
		duckDBQuery(`SELECT id, time, url, name, country, email, plan
			FROM ` + duckDBTSV("$input1", "id", "time", "url") + ` AS visits
			JOIN ` + duckDBTSV("$input2", "id", "name", "country", "email", "plan") + ` AS users USING (id)`),
		// The hint spares the two sorts of Spark's default join.
		sparkQuery(`SELECT /*+ SHUFFLE_HASH(u) */ concat(v.value, u.rest) FROM visits v
			JOIN (SELECT substring_index(value, '\t', 1) AS id, substring(value, instr(value, '\t')) AS rest FROM users) u
			ON substring_index(v.value, '\t', 1) = u.id`, sparkLines("visits"), sparkLines("users")),
		hadoopJob("join"),
	},
	targets: goJobTargets,
}

// visitsAndUsers gives a quarter of its size to the users.
func visitsAndUsers(size int64) input {
	const visits, users = "visits.txt", "users.txt"
	generate := func(ctx context.Context, h *harness, size int64) error {
		usersSize := size / 4
		if err := h.generateFile(ctx, users, dataset.Users, usersSize); err != nil {
			return err
		}
		return h.generateFile(ctx, visits, dataset.Visits(usersSize), size-usersSize)
	}
	return input{name: "visits-and-users", size: size, files: []string{visits, users}, generate: generate}
}
