package streaming

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
)

// errNotRead stops the records of a command that has ended. Its exit status says whether that is a failure.
var errNotRead = errors.New("the command reads no more")

// run is the command as a stage. Each of its three pipes has a goroutine, so no order of reading and
// writing can deadlock it. It stays in the worker's process group, and so dies with a killed attempt.
func (c *command) run(a *attempt, in source, out target) error {
	place, err := a.workplace()
	if err != nil {
		return err
	}
	pipes, err := newPipes()
	if err != nil {
		return err
	}
	defer pipes.close()
	child, err := c.start(place, pipes)
	if err != nil {
		return task.FatalError{Err: fmt.Errorf("%s could not start: %w", c, err)}
	}
	var group sync.WaitGroup
	var feedErr error
	var failed bool
	var status syscall.WaitStatus
	reporter := newReporter(a, place)
	timeout := time.Duration(settings.TaskTimeout.Get(a.Settings)) * time.Millisecond
	defer a.ExplainStalls(func() string {
		return fmt.Sprintf("%s neither read nor wrote, nor printed reporter:status:TEXT on stderr to show that it is alive%s", c, reporter.lastWords())
	})()
	exited, decoded := make(chan struct{}), make(chan struct{})
	kill := func() { _ = child.Process.Kill() } // fails only if it has ended
	group.Go(func() {
		if feedErr = c.feed(in, pipes.stdin.ours); errors.Is(feedErr, errNotRead) {
			feedErr = nil
		} else if feedErr != nil {
			kill()
		}
		closeAll(pipes.stdin.ours)
	})
	group.Go(func() { reporter.read(pipes.stderr) })
	group.Go(func() { pipes.watchReading(exited) })
	group.Go(func() {
		_ = child.Wait() // ProcessState tells how it ended
		close(exited)
		status = child.ProcessState.Sys().(syscall.WaitStatus)
		patience := timeout
		// A command may object to a sample, as grep does to one with no match. A real fault shows in the maps.
		if failed = (status.Signaled() || status.ExitStatus() != 0) && settings.ExitIsFailure.Get(a.Settings) && !a.Sampling(); failed {
			patience = time.Nanosecond // its records are of no use
		}
		pipes.childExited(patience, decoded)
	})
	name := fmt.Sprintf("the output of %s", c)
	decodeErr := c.out.decode(pipes.stdout, name, a.MaxRecord(), out(c.out.types()))
	if decodeErr != nil && !pipes.stdout.ended {
		kill()
	}
	close(decoded)
	group.Wait()
	c.noteOddities(a, pipes.stdout)
	switch {
	case feedErr != nil || decodeErr != nil && !pipes.stdout.ended:
		return cmp.Or(feedErr, decodeErr)
	case failed && status.ExitStatus() == 1 && isGrep(c.program()) && len(reporter.tail) == 0:
		return fmt.Errorf("%s exited with status 1, by which grep says that no line matched; to allow that, add -D %s=false", c, settings.ExitIsFailure.Name)
	case failed:
		return fmt.Errorf("%s %s%s", c, describeExit(status), reporter.lastWords())
	case pipes.stdout.overran:
		return fmt.Errorf("%s ended, but %v later a process that it left behind was still writing records; wait for that process, or send its output elsewhere", c, timeout)
	default:
		return cmp.Or(decodeErr, reporter.err)
	}
}

func (c *command) start(place *workplace, pipes *pipes) (*exec.Cmd, error) {
	program, err := findProgram(c.words[0].text, place.dir)
	if err != nil {
		return nil, err
	}
	args := []string{program}
	for _, w := range c.words[1:] {
		args = append(args, w.text)
	}
	start := func(args []string) (*exec.Cmd, error) {
		cmd := &exec.Cmd{Path: args[0], Args: args, Dir: place.dir, Env: place.env, Stdin: pipes.stdin.theirs, Stdout: pipes.stdout.theirs, Stderr: pipes.stderr.theirs}
		return cmd, cmd.Start()
	}
	cmd, err := start(args)
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		cmd, err = start(append([]string{"/bin/sh"}, args...))
	}
	pipes.childStarted()
	return cmd, err
}

func (c *command) feed(in source, stdin *os.File) error {
	buf := make([]byte, 0, 2*writeSize)
	flush := func() error {
		_, err := stdin.Write(buf)
		if buf = buf[:0]; errors.Is(err, os.ErrClosed) || errors.Is(err, syscall.EPIPE) {
			return errNotRead
		}
		return err
	}
	err := in(func(t types) sink {
		encode := c.in.encoder(t)
		return func(key, value []byte) error {
			if buf = encode(buf, key, value); len(buf) < writeSize {
				return nil
			}
			return flush()
		}
	})
	if err != nil {
		return err
	}
	return flush()
}

func describeExit(status syscall.WaitStatus) string {
	signal, code := status.Signal(), status.ExitStatus()
	switch {
	case signal == syscall.SIGKILL:
		return "was killed (SIGKILL), perhaps by the system for lack of memory"
	case status.Signaled():
		return fmt.Sprintf("died of %s (%v)", unix.SignalName(signal), signal)
	case code == 126:
		return "exited with status 126, by which a shell says that it could not run a program"
	case code == 127:
		return "exited with status 127, by which a shell says that it did not find a program"
	case code > 128 && unix.SignalName(syscall.Signal(code-128)) != "":
		return fmt.Sprintf("exited with status %d, by which a shell says that a program died of %s", code, unix.SignalName(syscall.Signal(code-128)))
	default:
		return fmt.Sprintf("exited with status %d", code)
	}
}
