package e2e

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

var rounds = flag.Uint64("rounds", 8, "how many seeded rounds of chaos to run")

var recordCounters = []string{"Map input records", "Map output records", "Reduce input groups", "Reduce input records", "Reduce output records"}

func TestChaos(t *testing.T) {
	in, want := numbered(5000)
	job := "list in out" + blockSize(150_000) + reducers(4) + least + tinyRing + impatient + " -Dmapreduce.map.maxattempts=8 -Dmapreduce.reduce.maxattempts=8"
	calm := newBox(t, "in", in)
	expected := calm.run(0, job)
	if len(calm.Output("out")) != len(want) {
		t.Fatal("the job is wrong even in peace")
	}
	for seed := range *rounds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := newBox(t, "in", in)
			p := b.Command(strings.Fields(job + []string{"", overHTTP}[seed%2])...)
			b.Must(p.Start())
			s := &saboteur{box: b, client: p, random: rand.New(rand.NewPCG(seed, 0)), fillsDisks: seed%8 >= 6}
			err := s.harass()
			t.Logf("%v after %q", err, s.done)
			switch {
			case len(b.Glob("out/_SUCCESS")) == 0:
				if err == nil || !s.killedClient && !regexp.MustCompile(`(?m)^list: job_\w+ .*(failed|could not commit): \S`).Match(p.Err.Bytes()) {
					t.Fatalf("no _SUCCESS, and no clear failure:\n%s", &p.Err)
				}
				b.WantNone("out")
				b.await("nothing blocks another run", func() bool {
					p = b.Command(strings.Fields(job)...)
					return p.Run() == nil
				})
			case s.killedClient:
				p = expected // it had no time to print its counters
			case err != nil:
				t.Fatalf("_SUCCESS, and yet:\n%s", &p.Err)
			}
			b.want("the same parts", fmt.Sprint(b.Read("out/*")) == fmt.Sprint(calm.Read("out/*")), true)
			for _, name := range recordCounters {
				b.want(name, p.Counter(name), expected.Counter(name))
			}
		})
	}
}

// saboteur follows a job's event log, and strikes as attempts start and end.
type saboteur struct {
	box
	client       *sandbox.Process
	random       *rand.Rand
	done         []string
	killedClient bool
	// fillsDisks is for a few rounds only, since that ends a job at once.
	fillsDisks bool
}

func (s *saboteur) harass() error {
	ended := make(chan error, 1)
	go func() { ended <- s.client.Wait() }()
	atCommit := s.random.IntN(5) == 0
	for heard := 0; ; {
		select {
		case err := <-ended:
			return err
		case <-time.After(time.Millisecond):
		}
		log := strings.Join(s.Read("state/rackfold/jobs/*/events.jsonl"), "")
		if atCommit && !s.killedClient && len(regexp.MustCompile(`"attempt_succeeded".*_r_`).FindAllString(log, -1)) >= 4 {
			s.killedClient, s.done = true, append(s.done, "kill during commit")
			_ = s.client.Process.Kill() // it may have ended
		}
		if attempts := strings.Count(log, `"attempt_s`); attempts > heard && len(s.done) < 6 {
			if heard = attempts; s.random.IntN(3) == 0 {
				s.strike(log)
			}
		}
	}
}

// strike ignores errors: its victim may be gone already.
func (s *saboteur) strike(log string) {
	workers := s.liveWorkers(log)
	files, _ := filepath.Glob(s.Path("scratch/*/output/*/file.out*"))
	if len(workers) == 0 || len(files) == 0 {
		return
	}
	worker, file := workers[s.random.IntN(len(workers))], files[s.random.IntN(len(files))]
	harms := []struct {
		name string
		do   func() error
	}{
		{"kill", func() error { return unix.Kill(worker, syscall.SIGKILL) }},
		{"stop", func() error { return unix.Kill(worker, syscall.SIGSTOP) }},
		{"delete", func() error { return os.Remove(file) }},
		{"flip", func() error { return flipAByte(file, s.random) }},
		{"fail writes", func() error { return failWrites(worker) }},
	}
	if !s.fillsDisks {
		harms = harms[:len(harms)-1]
	}
	if harm := harms[s.random.IntN(len(harms))]; harm.do() == nil {
		s.done = append(s.done, harm.name)
	}
}

// liveWorkers asks the system too, since the id of one that has just exited may be another's.
func (s *saboteur) liveWorkers(log string) (pids []int) {
	for _, found := range regexp.MustCompile(`"pid":(\d+)`).FindAllStringSubmatch(log, -1) {
		pid, _ := strconv.Atoi(found[1])
		group, err := unix.Getpgid(pid)
		session, _ := unix.Getsid(pid)
		if ours, _ := unix.Getsid(0); err == nil && group == pid && session == ours {
			pids = append(pids, pid)
		}
	}
	return pids
}

func flipAByte(path string, random *rand.Rand) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return fs.ErrInvalid
	}
	b, at := []byte{0}, random.Int64N(info.Size())
	_, readErr := file.ReadAt(b, at)
	b[0] ^= 1 << random.IntN(8)
	_, err = file.WriteAt(b, at)
	return errors.Join(readErr, err)
}
