package local

import (
	"os"
	"path/filepath"
)

// OwnBinary stays the running program even if its file is rebuilt or deleted during the job.
func OwnBinary() (string, error) { return "/proc/self/exe", nil }

// nameProcess shows the program's name in ps and top, where it would be "exe".
func nameProcess() { _ = os.WriteFile("/proc/self/comm", []byte(filepath.Base(os.Args[0])), 0) }
