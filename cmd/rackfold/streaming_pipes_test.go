package main

import (
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

func TestNoPatternOfReadingAndWritingDeadlocks(t *testing.T) {
	// Each flood, like the input, is several times what a pipe holds.
	const lines, flood = 30_000, `awk 'BEGIN { for (i = 0; i < 30000; i++) printf "k\t%0100d\n", i }'`
	input := strings.Repeat("k\t"+strings.Repeat("v", 100)+"\n", lines)
	for name, c := range map[string]struct {
		script string
		lines  int
	}{
		"reads nothing":         {"echo k", 1},
		"head":                  {"head -n 2", 2},
		"writes before reading": {flood + "; cat", 2 * lines},
		"floods stderr":         {flood + " >&2; cat", lines},
		"floods with one line":  {flood + ` | tr -d '\n' >&2; cat`, lines},
		"leaves it to a child":  {"exec 3<&0; cat <&3 &", lines},
		"leaves stdin held":     {"exec 3<&0; sleep 600 <&3 > /dev/null 2>&1 & echo k", 1},
		"closes stdin":          {"exec <&-; " + flood, lines},
		"closes stdout":         {"echo k; exec >&- 2>&-; cat > /dev/null", 1},
	} {
		for role, others := range map[string]string{"mapper": "-reducer NONE", "combiner": "-mapper cat", "reducer": "-mapper cat"} {
			t.Run(role+" "+name, func(t *testing.T) {
				b := newStreamBox(t, "in", input)
				p := b.run(0, "-Dmapreduce.job.maps=1 "+others+b.script(role, c.script))
				b.want("lines", strings.Count(b.Output("out"), "\n"), c.lines)
				b.wantTold(p, "warning", 0)
			})
		}
	}
}

func TestAProcessLeftBehindHoldsNoJobUp(t *testing.T) {
	const talker = "while echo alive; do sleep 1; done"
	for _, c := range []struct {
		script, options string
		status          int
		says, output    string
	}{
		{"sleep 600 & cat", "", 0, "warning: the mapper .* left a process holding stdout", "a\t1\n"},
		{talker + " >&2 & cat", "", 0, "completed successfully", "a\t1\n"},
		{talker + " & exit 3", "", 1, "exited with status 3", ""},
		{"yes &", "-outputformat Null -Dmapreduce.task.timeout=1000", 1, "a process that it left behind was still writing", ""},
	} {
		b := newStreamBox(t, "in", "a\t1\n")
		p := b.start("-Dmapreduce.map.maxattempts=1 -reducer NONE " + c.options + b.script("mapper", c.script))
		defer func() { // so that the jobs wait side by side
			if p.Exit(c.status).Says(c.says); c.status == 0 {
				b.WantOutput("out", c.output)
			}
		}()
	}
}

// spawnSleeper leaves a grandchild that holds the box's lifeline open, and then says so.
const spawnSleeper = `(sleep 600 &) 9> "$BOX/lifeline"; : > "$BOX/spawned"; `

// watchSleepers returns what waits until a sleeper has come and all have gone. Ids could not show that,
// since an orphan may stay a zombie.
func (b streamBox) watchSleepers() (awaitNone func()) {
	b.Must(syscall.Mkfifo(b.Path("lifeline"), 0o600))
	fd, err := syscall.Open(b.Path("lifeline"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	b.Must(err)
	b.t.Cleanup(func() { _ = syscall.Close(fd) })
	return func() {
		b.awaitFile("spawned")
		b.await("the sleeper has gone", func() bool {
			_, err := syscall.Read(fd, make([]byte, 1)) // EAGAIN while anyone could write
			return err == nil
		})
	}
}

func (b streamBox) awaitFile(name string) {
	b.await(name+" is there", func() bool { return len(b.Glob(name)) > 0 })
}

func (b streamBox) await(what string, done func() bool) {
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > sandbox.Patience {
			b.Must(errors.New("gave up waiting until " + what))
		}
	}
}

func TestATimeoutKillsTheAttemptsProcesses(t *testing.T) {
	b := newStreamBox(t, "in", "a\t1\n")
	awaitNone := b.watchSleepers()
	// The retry only reports, for longer than the timeout, and until the first attempt's sleeper has gone.
	p := b.start("-Dmapreduce.task.timeout=1000" + b.script("mapper", `
if [ ! -e "$BOX/spawned" ]; then exec > /dev/null 2>&1; `+spawnSleeper+`sleep 600; fi
sleep 2 && : > "$BOX/outlasted" &
until [ -e "$BOX/go" ] && [ -e "$BOX/outlasted" ]; do echo reporter:status:waiting >&2; sleep 0.1; done; cat`))
	awaitNone()
	b.Write("go", "")
	p.Exit(0).Says(`no progress for 1s \(mapreduce.task.timeout\): the mapper .* neither read nor wrote.* reporter:status`)
	b.WantOutput("out", "a\t1\n")
}

func TestAStoppedStreamingJobLeavesNothing(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		b := newStreamBox(t, "in", "a\n")
		awaitNone := b.watchSleepers()
		p := b.start("-mapper cat" + b.script("reducer", "trap '' INT TERM; "+spawnSleeper+"sleep 600"))
		b.awaitFile("spawned")
		b.Must(p.Process.Signal(signal))
		p.Exit(status)
		awaitNone()
		b.WantNone("out", "scratch/*")
	}
}

func TestCtrlCEndsAWaitForStdin(t *testing.T) {
	b := newStreamBox(t)
	p := b.job("-input - -mapper cat")
	_, err := p.StdinPipe()
	b.Must(errors.Join(err, p.Start()))
	b.awaitFile("scratch/*")
	b.Must(p.Process.Signal(syscall.SIGINT))
	p.Exit(130)
}
