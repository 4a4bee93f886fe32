package measure

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

const (
	superviseFlag = "-supervise"
	// orphanGrace is how long a process may outlive the command.
	orphanGrace = 20 * time.Second
)

// SuperviseIfAsked takes over, and never returns, in a process that Run
// started. Call it first in main.
func SuperviseIfAsked() {
	if len(os.Args) != 3 || os.Args[1] != superviseFlag {
		return
	}
	if err := serve(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(request string) error {
	var c Command
	if err := json.Unmarshal([]byte(request), &c); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("adopt orphans: %w", err)
	}
	if err := pinThread(c.Cores); err != nil {
		return fmt.Errorf("pin to %d cores: %w", c.Cores, err)
	}
	usage, err := supervise(c)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(usage)
}

// pinThread confines what this goroutine starts to the first cores that it may use.
func pinThread(cores int) error {
	runtime.LockOSThread()
	var allowed, chosen unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	if allowed.Count() < cores {
		return fmt.Errorf("only %d are available", allowed.Count())
	}
	for cpu := 0; chosen.Count() < cores; cpu++ {
		if allowed.IsSet(cpu) {
			chosen.Set(cpu)
		}
	}
	return unix.SchedSetaffinity(0, &chosen)
}

func supervise(c Command) (Usage, error) {
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...) //nolint:noctx // Run cancels by killing the process group.
	cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), c.Env...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	stopSampling := sampleMemory()

	start := time.Now()
	err := cmd.Run()
	if err == nil {
		err = syncTree(c.OutputDir)
	}
	wall := time.Since(start)

	err = errors.Join(err, reapOrphans())
	sampledBytes := stopSampling()
	var children unix.Rusage
	err = errors.Join(err, unix.Getrusage(unix.RUSAGE_CHILDREN, &children))
	processBytes := int64(children.Maxrss) << 10 //nolint:unconvert // Maxrss is narrower on 32-bit systems.
	return Usage{
		Wall:         wall,
		CPU:          time.Duration(children.Utime.Nano() + children.Stime.Nano()),
		TreeBytes:    max(sampledBytes, processBytes),
		ProcessBytes: processBytes,
	}, err
}

func syncTree(dir string) error {
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// reapOrphans waits for the processes that outlive the command, which adds them to our children's usage.
func reapOrphans() error {
	for deadline := time.Now().Add(orphanGrace); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		_, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
		if errors.Is(err, unix.ECHILD) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("wait for orphans: %w", err)
		}
	}
	left := processTree{}.descendants()
	for _, pid := range left {
		_ = unix.Kill(pid, unix.SIGKILL) // It may just have ended.
	}
	return fmt.Errorf("killed processes %v, which outlived the command by %v", left, orphanGrace)
}
