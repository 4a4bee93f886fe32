package scratch

import "golang.org/x/sys/unix"

func writableDisk(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
