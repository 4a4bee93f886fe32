package containers

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// shrinkAddressSpace gets a Go program past YARN's check of virtual memory, which allows 2.1 times a
// container's size and counts what is only reserved.
//
// The runtime reserves over a GiB for tables that cover a 48-bit address space, and maps only the entries of
// the heap. Each large inaccessible range keeps a margin at both ends, so the heap can still grow by far
// more than any container has.
func shrinkAddressSpace() {
	// A smaller range may be the unused rest of a heap arena.
	const margin, arena = 512 << 10, 64 << 20
	maps, _ := os.ReadFile("/proc/self/maps") // without it, YARN's check has the last word
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		var access string
		_, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &access)
		if anonymous := len(strings.Fields(line)) == 5 || strings.Contains(line, "[anon:"); err == nil && anonymous && access == "---p" && to-from > 2*arena {
			_, _, _ = syscall.Syscall(syscall.SYS_MUNMAP, from+margin, to-from-2*margin, 0)
		}
	}
}
