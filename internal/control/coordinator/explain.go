package coordinator

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/ids"
)

// maxOtherErrors keeps the cause on the screen.
const maxOtherErrors = 3

// incidental is what differs each time that one error strikes: attempts' ids, addresses, times and process ids.
var incidental = regexp.MustCompile(`(attempt|task)_\w+|0x[0-9a-f]+|\d\d:\d\d:\d\d([.,]\d+)?|\d{4,}`)

func essence(message string) string { return incidental.ReplaceAllString(message, "") }

// explainFailure tells the error that ended a job, and before it each different one, once.
func (c *coordinator) explainFailure(j *runningJob, cause ids.Attempt) string {
	failures := 0
	told, others := map[string]bool{essence(j.errors[cause]): true}, []string(nil)
	for _, id := range slices.SortedFunc(maps.Keys(j.errors), func(a, b ids.Attempt) int { return cmp.Compare(a.String(), b.String()) }) {
		if id.Task == cause.Task {
			failures++
		}
		if message := essence(j.errors[id]); !told[message] {
			told[message], others = true, append(others, c.describeAttempt(j, id, 1))
		}
	}
	text := fmt.Sprintf("%s (%q) failed: %s", j.id, j.Name, c.describeAttempt(j, cause, failures))
	for _, other := range others[:min(len(others), maxOtherErrors)] {
		text += "\nAnother attempt's error was: " + other
	}
	if len(others) > maxOtherErrors {
		text += fmt.Sprintf("\nThe event log in %s has %d more.", c.History.Dir, len(others)-maxOtherErrors)
	}
	return text
}

func (c *coordinator) describeAttempt(j *runningJob, id ids.Attempt, failures int) string {
	lines := []string{strings.ReplaceAll(j.errors[id], "\n", "\n    "), fmt.Sprintf("  task:  %s", id)}
	if failures > 1 {
		lines[1] += fmt.Sprintf(", the last of %d failed attempts", failures)
	}
	if id.Task.Kind == ids.Map {
		lines = append(lines, fmt.Sprintf("  split: %s", j.maps[id.Task.Number]))
	}
	lines = append(lines, "  host:  "+c.hosts.Hosts[j.hosts[id]].Name)
	if info, err := os.Stat(c.logPath(id)); err == nil && info.Size() > 0 && c.Application != nil {
		lines = append(lines, fmt.Sprint("  log:   rackfold job -logs ", id))
	} else if err == nil && info.Size() > 0 {
		lines = append(lines, "  log:   "+c.logPath(id))
	}
	return strings.Join(lines, "\n")
}
