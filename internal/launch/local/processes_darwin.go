package local

import (
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const lookEvery = time.Second

// groupMemory returns each process group's resident memory.
func groupMemory(map[int]int64) map[int]int64 {
	used := map[int]int64{}
	listing, _ := exec.Command("/bin/ps", "-axo", "pgid=,rss=").Output() // without it, nothing is known to be over
	for line := range strings.Lines(string(listing)) {
		var group int
		var kib int64
		if _, err := fmt.Sscan(line, &group, &kib); err == nil {
			used[group] += kib << 10
		}
	}
	return used
}
