package measure

import (
	"os"
	"regexp"
	"runtime"

	"golang.org/x/sys/unix"
)

// ThisMachine describes the hardware that this process may use.
func ThisMachine() (Machine, error) {
	var info unix.Sysinfo_t
	if err := unix.Sysinfo(&info); err != nil {
		return Machine{}, err
	}
	cpuInfo, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return Machine{}, err
	}
	model := runtime.GOARCH // ARM kernels name no model.
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(cpuInfo); match != nil {
		model = string(match[1])
	}
	return Machine{CPU: model, Cores: runtime.NumCPU(), MemoryBytes: int64(info.Totalram) * int64(info.Unit)}, nil
}
