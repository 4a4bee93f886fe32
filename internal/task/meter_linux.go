package task

import (
	"os"
	"strconv"
	"strings"
)

// readProcessMemory gives zeros where there is no /proc.
func readProcessMemory() processMemory {
	status, _ := os.ReadFile("/proc/self/status")
	bytes := func(field string) int64 {
		_, rest, _ := strings.Cut(string(status), field+":")
		number, _, _ := strings.Cut(rest, "kB")
		kib, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		return kib << 10
	}
	return processMemory{bytes("VmRSS"), bytes("VmSize"), bytes("VmHWM"), bytes("VmPeak")}
}
