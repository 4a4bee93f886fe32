// Package plan describes jobs with no types left in them: what they read, run and write.
package plan

import (
	"crypto/sha256"
	"fmt"

	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
)

// Job is one pass of maps, with at most one shuffle.
type Job struct {
	Name string
	// Input is a file, a folder, a glob or a list. If Generated is set, the job maps Rows numbers instead.
	Input     string
	Generated bool
	Rows      int64
	Output    string
	Settings  settings.Settings
	// Body has no Reduce if the job is map-only.
	Body task.Body
}

// Fingerprint differs between plans that a worker must not mistake for each other. It leaves out the
// output, whose name may come from the clock, and which only the coordinator uses.
func Fingerprint(jobs []Job) string {
	hash := sha256.New()
	for _, job := range jobs {
		body := job.Body
		_, _ = fmt.Fprintf(hash, "%q %q %v %d %d %v %v %v\n", job.Name, job.Input, job.Generated, job.Rows,
			body.RecordLength, body.NewCombiner != nil, body.Reduce != nil, body.TotalOrder)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
