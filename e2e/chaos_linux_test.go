package e2e

import "golang.org/x/sys/unix"

// failWrites lets no file of a process grow past a few bytes.
func failWrites(pid int) error {
	return unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1000, Max: 1000}, nil)
}
