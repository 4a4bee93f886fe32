// Package measure times a command and accounts for all the processes that it starts.
//
// Each command runs under a supervisor, a fresh copy of this program. Linux
// carries a process's peak memory across fork and exec, so a direct child of
// the harness would report the harness's peak; the supervisor's is a few MiB.
// It also adopts orphans, such as Spark's JVM, whose CPU time would be lost.
package measure

import "time"

// A Command is one run to measure.
type Command struct {
	Argv      []string
	Env       []string // added to this process's environment
	Dir       string
	Cores     int
	OutputDir string // synced to disk inside the timed span
}

// Usage is what a run cost.
type Usage struct {
	Wall, CPU time.Duration
	// TreeBytes is the highest sampled sum of the processes' resident memory.
	TreeBytes int64
	// ProcessBytes is the exact peak resident memory of the largest process.
	ProcessBytes int64
}

// A Machine is the hardware that the figures belong to.
type Machine struct {
	CPU         string
	Cores       int
	MemoryBytes int64
}
