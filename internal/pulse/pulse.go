// Package pulse tells whether this process is getting work done, at a cost that suits every record.
// A worker runs one attempt at a time, so the process's pulse is the attempt's.
package pulse

import "sync/atomic"

var (
	awaited atomic.Bool
	beats   atomic.Uint64
)

// Beat says that some work was done. It is one load, except for the first time after each Count.
func Beat() {
	if awaited.Load() {
		awaited.Store(false)
		beats.Add(1)
	}
}

// Count differs from its last result if Beat has been called since.
func Count() uint64 {
	count := beats.Load()
	awaited.Store(true)
	return count
}
