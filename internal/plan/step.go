package plan

import (
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/commit"
)

// Fate is what a run does with a job.
type Fate uint8

const (
	// Run makes its result anew.
	Run Fate = iota
	// Reuse takes an earlier run's.
	Reuse
	// Hold leaves it to a later run.
	Hold
)

// Step is a job's tie to other runs of its graph.
type Step struct {
	Fate Fate
	// Key names its record in the history.
	Key string
	// Dir holds what it makes for later jobs, until the graph has finished.
	Dir string
	// Record is the earlier run's if that is reused, and else the start of this one's.
	Record Record
	// Last is the job whose result the history had when this was decided, if any.
	Last ids.Job
}

// RecordVersion rises only when an older reader would misread a Record.
const RecordVersion = 1

// Record is what a job made, and from what. docs/formats.md describes it.
type Record struct {
	Version   int    `json:"version"`
	Graph     string `json:"graph"`
	Signature string `json:"signature"`
	// Job is zero until there is a result. Needs has the same of each job that it waited for.
	Job   ids.Job   `json:"job,omitzero"`
	Needs []ids.Job `json:"needs,omitzero"`
	// Files is its output, and Replaced what was there until that was published.
	Files    []commit.File `json:"files,omitzero"`
	Replaced []commit.File `json:"replaced,omitzero"`
	Data     []DataFile    `json:"data,omitzero"`
	Counters counters.Set  `json:"counters,omitzero"`
}

// DataFile is one in a Step's Dir: part of a channel or, with no channel, bad records.
type DataFile struct {
	commit.File
	Channel int   `json:"channel,omitzero"`
	Length  int64 `json:"length,omitzero"` // of a channel's records, without the pages' headers
}

// Fate returns Run for a job that has no Step.
func (j Job) Fate() Fate {
	if j.Step == nil {
		return Run
	}
	return j.Step.Fate
}
