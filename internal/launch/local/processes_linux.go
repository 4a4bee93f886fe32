package local

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/rackfold/rackfold/internal/procfile"
)

const lookEvery = 250 * time.Millisecond

// groupMemory returns what each process group takes that the system could not simply drop, so not mapped files.
func groupMemory(limits map[int]int64) map[int]int64 {
	members := map[int][]int{}
	entries, _ := os.ReadDir("/proc") // without it, nothing is known to be over
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if group, _ := syscall.Getpgid(pid); limits[group] > 0 {
				members[group] = append(members[group], pid)
			}
		}
	}
	used := map[int]int64{}
	for group, pids := range members {
		sum := func(file string, fields ...string) (bytes int64) {
			for _, pid := range pids {
				sizes := procfile.Read(fmt.Sprintf("/proc/%d/%s", pid, file))
				for _, field := range fields {
					bytes += sizes.Bytes(field)
				}
			}
			return bytes
		}
		// The first figure counts what forks share once for each. The second is exact, and slow.
		if used[group] = sum("status", "RssAnon", "RssShmem"); used[group] > limits[group] && len(pids) > 1 {
			used[group] = sum("smaps_rollup", "Pss_Anon", "Pss_Shmem")
		}
	}
	return used
}
