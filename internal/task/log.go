package task

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/settings"
)

// OpenLog opens an attempt's log, to add to it.
func OpenLog(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// LogEnd returns the last 256 KiB of a log, or nothing if it cannot be read.
func LogEnd(path string) []byte {
	const size = 256 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	_, _ = file.Seek(-size, io.SeekEnd) // fails, and stays at the start, in a shorter file
	end, _ := io.ReadAll(io.LimitReader(file, size))
	return end
}

// originalStderr keeps the file of descriptor 2 from being collected, which would close it.
var originalStderr = os.Stderr

// redirectOutput sends all that the process prints to the attempt's log. The function that it returns
// removes the log if it is empty.
func redirectOutput(attempt ids.Attempt, path string, java settings.JavaOptions) (finish func() error, err error) {
	file, err := OpenLog(path)
	if err != nil {
		return nil, fmt.Errorf("open the task's log: %w; move the history with -D %s=DIR", err, settings.HistoryDir.Name)
	}
	err = errors.Join(unix.Dup2(int(file.Fd()), unix.Stdout), unix.Dup2(int(file.Fd()), int(originalStderr.Fd())))
	if err == nil && java.GCLog != "" {
		err = divertGCTrace(strings.ReplaceAll(java.GCLog, "@taskid@", attempt.String()), file)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		if java.TraceGC {
			runtime.GC() // so that even a short attempt shows its heap
			runtime.GC() // a cycle's line is printed after its waiters wake, but before the next starts
		}
		if info, err := file.Stat(); err == nil && info.Size() == 0 {
			_ = os.Remove(path) // an empty log does no harm
		}
		return file.Close()
	}, nil
}

var moveStderr sync.Once

// divertGCTrace gives descriptor 2, the only place where the runtime prints, to the GC log. Go code's
// stderr, and a crash's report, still reach the attempt's log.
func divertGCTrace(path string, attemptLog *os.File) error {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	var trace *os.File
	if err == nil {
		trace, err = OpenLog(path)
	}
	if err != nil {
		return FatalError{fmt.Errorf("-Xloggc: %w", err)}
	}
	moveStderr.Do(func() {
		os.Stderr = os.Stdout
		log.SetOutput(os.Stderr)
	})
	return errors.Join(unix.Dup2(int(trace.Fd()), unix.Stderr), trace.Close(), debug.SetCrashOutput(attemptLog, debug.CrashOptions{}))
}
