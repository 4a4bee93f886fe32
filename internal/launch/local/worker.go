package local

import (
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/rackfold/rackfold/internal/mount"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
)

const (
	// workerVariable marks a process as a worker, and lists its run's scratch folders.
	workerVariable = "RACKFOLD_WORKER"
	dirSeparator   = "\x1f"
	// streamDescriptor is the first after stdin, stdout and stderr, which are the user's.
	streamDescriptor = 3
	// orphanPatience covers the moment between a dying coordinator's stream closing and its locks going.
	orphanPatience = 500 * time.Millisecond
)

// IsWorker reports whether a Launcher started this process.
func IsWorker() bool { return os.Getenv(workerVariable) != "" }

// BeWorker serves the coordinator that started this process, and never returns.
func BeWorker(rebuild task.Rebuild) {
	scratchDirs := strings.FieldsFunc(os.Getenv(workerVariable), func(r rune) bool { return string(r) == dirSeparator })
	_ = os.Unsetenv(workerVariable) // a child that is itself a Rackfold program is no worker
	syscall.CloseOnExec(streamDescriptor)
	nameProcess()
	store := &mount.Table{}
	task.Serve(os.NewFile(streamDescriptor, "coordinator"), task.Host{Rebuild: rebuild, Mount: func(s settings.Settings) storage.Store {
		store.Settings = s
		return store
	}})

	// A live coordinator would have killed us instead, so the clearing up is ours. The attempt may
	// still be running, and make a file now and then; the next run clears any such.
	for _, dir := range scratchDirs {
		scratch.ClearAbandoned(dir, store, orphanPatience)
	}
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(1)
}
