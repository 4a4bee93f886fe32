package task

import "syscall"

// readProcessMemory has only the worker's peak to go by.
func readProcessMemory() processMemory {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // zero if it fails
	return processMemory{physical: usage.Maxrss, peakPhysical: usage.Maxrss}
}

const maxrssUnit = 1
