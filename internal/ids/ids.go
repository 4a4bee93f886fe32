// Package ids names jobs, tasks and attempts as Hadoop spells them.
package ids

import (
	"fmt"
	"strings"
)

// Job names one job of a run.
type Job struct {
	Started int64 // the run's start, in milliseconds since 1970
	Number  int   // from 1
}

func (j Job) String() string { return fmt.Sprintf("job_%d_%04d", j.Started, j.Number) }

// MarshalText implements encoding.TextMarshaler.
func (j Job) MarshalText() ([]byte, error) { return []byte(j.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (j *Job) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscanf(string(text), "job_%d_%d", &j.Started, &j.Number); err != nil || j.String() != string(text) {
		return fmt.Errorf("%q is not a job id, such as job_1700000000000_0001", text)
	}
	return nil
}

// Kind is what a task does. Kinds run in the order of their values.
type Kind uint8

const (
	// Sample runs the mapper on parts of the input, to find the cuts of a total order.
	Sample Kind = iota
	// Map runs the mapper on one split.
	Map
	// Reduce runs the reducer on one partition.
	Reduce
	// Kinds is the number of kinds.
	Kinds

	kindLetters = "smr"
)

func (k Kind) String() string { return [...]string{"sample", "map", "reduce"}[k] }

// Letter stands for the kind in ids and in the names of parts.
func (k Kind) Letter() string { return kindLetters[k : k+1] }

// Task names one task of a job.
type Task struct {
	Job    Job
	Kind   Kind
	Number int
}

func (t Task) String() string {
	return fmt.Sprintf("task_%d_%04d_%s_%06d", t.Job.Started, t.Job.Number, t.Kind.Letter(), t.Number)
}

// Attempt names one try at a task.
type Attempt struct {
	Task Task
	Try  int // from 0
}

func (a Attempt) String() string {
	return fmt.Sprintf("attempt%s_%d", strings.TrimPrefix(a.Task.String(), "task"), a.Try)
}

// MarshalText implements encoding.TextMarshaler.
func (a Attempt) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Attempt) UnmarshalText(text []byte) error {
	var letter rune
	_, err := fmt.Sscanf(string(text), "attempt_%d_%d_%c_%d_%d", &a.Task.Job.Started, &a.Task.Job.Number, &letter, &a.Task.Number, &a.Try)
	kind := strings.IndexRune(kindLetters, letter)
	a.Task.Kind = Kind(max(kind, 0))
	if err != nil || a.String() != string(text) {
		return fmt.Errorf("%q is not an attempt id, such as attempt_1700000000000_0001_m_000000_0", text)
	}
	return nil
}
