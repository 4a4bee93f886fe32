package measure

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"
)

const sampleInterval = 50 * time.Millisecond

// sampleMemory watches the summed resident memory of this process's descendants until stop, which returns the peak.
func sampleMemory() (stop func() int64) {
	result := make(chan int64)
	go func() {
		tree, ticks := processTree{}, time.Tick(sampleInterval)
		var peak int64
		var seen []int
		for {
			select {
			case result <- peak:
				return
			case <-ticks:
				var sum int64
				// A process counts from its second sighting: until it execs, it shows its parent's memory.
				for _, pid := range seen {
					sum += statField(pid, residentPagesField) * int64(os.Getpagesize())
				}
				peak, seen = max(peak, sum), tree.descendants()
			}
		}
	}()
	return func() int64 { return <-result }
}

// A processTree remembers which processes descend from this one, so that a sample reads no others.
type processTree map[int]bool

func (t processTree) descendants() []int {
	entries, _ := os.ReadDir("/proc") // It is readable, or ThisMachine and Run would have failed.
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && t.descends(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (t processTree) descends(pid int) bool {
	answer, known := t[pid]
	if !known {
		parent := int(statField(pid, parentField))
		answer = parent == os.Getpid() || parent != 0 && t.descends(parent)
		t[pid] = answer
	}
	return answer
}

// Fields of /proc/PID/stat, numbered as in proc(5).
const (
	firstFieldAfterName = 3
	parentField         = 4
	residentPagesField  = 24
)

// statField returns zero for a process that has ended.
func statField(pid, field int) int64 {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The name, in parentheses, may hold anything.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if err != nil || field-firstFieldAfterName >= len(fields) {
		return 0
	}
	value, _ := strconv.ParseInt(string(fields[field-firstFieldAfterName]), 10, 64)
	return value
}
