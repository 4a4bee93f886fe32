package local

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// startWriteback is a hint. The file's sync reports any failure.
func startWriteback(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctim.Nano() }
