package streaming

import (
	"os"

	"golang.org/x/sys/unix"
)

const bytesToRead = unix.TIOCINQ

// enlarge may be refused, once a user has many large pipes. The pipe then only works more slowly.
func enlarge(pipe *os.File) { _, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, pipeSize) }
