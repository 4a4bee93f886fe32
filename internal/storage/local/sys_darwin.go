package local

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func startWriteback(*os.File, int64, int64) {}

func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }
