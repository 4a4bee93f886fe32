package task

import "github.com/rackfold/rackfold/internal/procfile"

const maxrssUnit = 1 << 10

func readProcessMemory() processMemory {
	status := procfile.Read("/proc/self/status")
	return processMemory{status.Bytes("VmRSS"), status.Bytes("VmSize"), status.Bytes("VmHWM"), status.Bytes("VmPeak")}
}
