package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// lifeline is a named pipe that the client, its workers and their children all hold open. Its end
// shows that they are gone, which their ids cannot: an orphan may stay a zombie.
var lifeline *os.File

func holdLifeline() { lifeline, _ = os.OpenFile("lifeline", os.O_WRONLY, 0) } // most tests have none

// watchProcesses returns a function that waits until no process of a later run is left.
func (b box) watchProcesses() (awaitNone func()) {
	b.Must(syscall.Mkfifo(b.Path("lifeline"), 0o600))
	fd, err := syscall.Open(b.Path("lifeline"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	b.Must(err)
	b.t.Cleanup(func() { _ = syscall.Close(fd) })
	return func() {
		b.t.Helper()
		b.await("no worker or child is left", func() bool {
			_, err := syscall.Read(fd, make([]byte, 1)) // EAGAIN while anyone could write
			return err == nil
		})
	}
}

// startAndWait returns once a task has come to the order "wait".
func (b box) startAndWait(line string) *sandbox.Process {
	b.t.Helper()
	p := b.Command(strings.Fields(line)...)
	b.Must(p.Start())
	b.awaitWaiting()
	return p
}

func (b box) awaitWaiting() {
	b.t.Helper()
	b.await("a task waits", func() bool { return len(b.Glob("waiting")) > 0 })
}

func TestAStoppedClientLeavesNothing(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		for _, side := range []string{"map", "reduce"} {
			t.Run(signal.String()+" "+side, func(t *testing.T) {
				b := newBox(t, "in", side+" spawn\n"+side+" wait\n")
				awaitNone := b.watchProcesses()
				p := b.startAndWait("obey in out")
				b.Must(p.Process.Signal(signal))
				if p.Exit(status); signal != syscall.SIGKILL {
					p.Says(`job_\w+ was stopped`)
					b.want("job_killed events", len(b.events("job_killed")), 1)
				}
				awaitNone()
				b.WantNone("out", "scratch/*", ".rackfold-*")
			})
		}
	}
}

func TestNoChildOutlivesItsJob(t *testing.T) {
	for order, status := range map[string]int{"none": 0, "map fail": 1, "map exit": 1} {
		t.Run(order, func(t *testing.T) {
			b := newBox(t, "in", "map spawn\n"+order+"\n")
			awaitNone := b.watchProcesses()
			b.run(status, "obey in out")
			awaitNone()
		})
	}
}

func TestTheNextRunClearsWhatAPowerCutLeft(t *testing.T) {
	b := newBox(t, "in", "reduce wait\n")
	awaitNone := b.watchProcesses()
	p := b.startAndWait("obey in out" + oneSlot)
	// A stopped worker cannot clear up after the client, nor a stopped client after the worker.
	worker := b.events("worker_started")[0].PID
	b.Must(p.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(p.Process.Pid, nil, syscall.WUNTRACED, nil)
	b.Must(err)
	b.Must(syscall.Kill(worker, syscall.SIGKILL))
	b.Must(p.Process.Kill())
	p.Exit(-1)
	awaitNone()
	b.want("folders left", len(b.Glob("scratch/*"))+len(b.Glob(".rackfold-*")), 2)
	b.run(0, "count in elsewhere") // which checks that they are gone
}

func TestScratchAndHistoryArePrivate(t *testing.T) {
	b := newBox(t, "in", "reduce wait\n")
	p := b.startAndWait("obey in out")
	for _, pattern := range []string{"scratch/*", "state/rackfold/jobs/*"} {
		info, err := os.Stat(b.Path(b.Glob(pattern)[0]))
		b.Must(err)
		b.want(pattern, info.Mode().Perm(), "-rwx------")
	}
	b.Write("go", "")
	p.Exit(0)
}
