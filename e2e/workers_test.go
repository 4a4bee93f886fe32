package e2e

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const sixLines = "a\nb\nc\nd\ne\nf\n"

func TestWorkersAreReusedUpToTheCap(t *testing.T) {
	for limit, workers := range map[int]int{-1: 1, 1: 7, 3: 3} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			b := newBox(t, "in", sixLines)
			b.run(0, fmt.Sprint("count in out", oneSlot, blockSize(2), " -Dmapred.job.reuse.jvm.num.tasks=", limit))
			b.want("workers for 6 maps and a reducer", len(b.events("worker_started")), workers)
		})
	}
}

func TestSlots(t *testing.T) {
	const node = " -Dyarn.nodemanager.resource."
	two := min(runtime.GOMAXPROCS(0), runtime.NumCPU(), 2)
	for _, c := range []struct {
		name, options string
		slots         int
	}{
		{"two cores", least + node + "cpu-vcores=2", two},
		{"one core", oneSlot, 1},
		{"memory for two", least + node + "memory-mb=191", two},
		{"memory for one", least + node + "memory-mb=127", 1},
		{"tasks shrink to fit", node + "memory-mb=100", 1},
		{"wide tasks", fmt.Sprintf("%scpu-vcores=%d -Dmapreduce.map.cpu.vcores=%[2]d -Dmapreduce.reduce.cpu.vcores=%[2]d", node, two), 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBox(t, "in", sixLines)
			b.run(0, "count in out"+blockSize(2)+reducers(2)+c.options)
			b.want("workers at once", b.mostWorkers(), c.slots)
		})
	}
}

func (b box) mostWorkers() (most int) {
	alive := 0
	for _, e := range b.events("worker_") {
		alive += map[string]int{"worker_started": 1, "worker_exited": -1}[e.Type]
		most = max(most, alive)
	}
	return most
}

func TestATaskThatCannotFitIsRefused(t *testing.T) {
	b := newBox(t, "in", sixLines)
	for options, want := range map[string]string{
		least + " -Dmapreduce.reduce.memory.mb=200 -Dyarn.nodemanager.resource.memory-mb=100": `mapreduce.reduce.memory.mb is 200, but .* only 100 MiB`,
		oneSlot + " -Dmapreduce.map.cpu.vcores=2":                                             `mapreduce.map.cpu.vcores is 2, but .* only 1 in all`,
		least + " -Dio.sort.mb=60":                                                            `io.sort.mb is 60, .* raise mapreduce.map.memory.mb`,
	} {
		b.run(1, "count in out"+options).Says(want)
	}
	b.WantNone("out", "state")
}

func needTwoSlots(t *testing.T) {
	if min(runtime.GOMAXPROCS(0), runtime.NumCPU()) < 2 {
		t.Skip("two attempts side by side need two cores")
	}
}

func TestSlowStart(t *testing.T) {
	needTwoSlots(t)
	for share, want := range map[string]bool{"0.05": true, "1": false} {
		t.Run(share, func(t *testing.T) {
			b := newBox(t, "in", sixLines)
			b.run(0, "count in out -Dmapreduce.job.reduce.slowstart.completedmaps="+share+blockSize(2)+least)
			attempts := b.events("attempt_")
			reducer := slices.IndexFunc(attempts, func(e event) bool { return strings.Contains(e.Attempt, "_r_") })
			early := slices.ContainsFunc(attempts[reducer:], func(e event) bool { return strings.Contains(e.Attempt, "_m_") })
			b.want("the reducer started before the last map ended", early, want)
		})
	}
}

func TestXmxIsTheSoftMemoryLimit(t *testing.T) {
	b := newBox(t, "in", "map limit\nreduce limit\n")
	b.run(0, "obey in out"+oneSlot, "-Dmapred.child.java.opts=-server -Xmx100m -XX:+UseG1GC", "-Dmapreduce.reduce.java.opts=-Xmx80M").
		Counts(fmt.Sprint("map limit=", 100<<20), fmt.Sprint("reduce limit=", 80<<20))
}

func TestWhatTasksPrintGoesToTheirLogs(t *testing.T) {
	const logs = "state/rackfold/jobs/*/logs/"
	traced := regexp.MustCompile(`(?m)^gc \d+ @`)
	for _, c := range []struct{ name, javaOptions, traces string }{
		{"no trace", "-server", "[]"},
		{"verbose", "-verbose:gc", "[log]"},
		{"loggc", "-verbose:gc -Xloggc:gc/@taskid@.gc", "[file]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBox(t, "in", "map print\nreduce print\n")
			p := b.run(0, "obey in out"+oneSlot, "-Dmapred.child.java.opts="+c.javaOptions).Says(`^Task logs: \S+/logs \(2 attempts`)
			b.want("the client's stdout", p.Out.String(), "")
			for _, attempt := range []string{"attempt_*_m_000000_0", "attempt_*_r_000000_0"} {
				log := strings.Join(b.Read(logs+attempt+".log"), "")
				b.want(attempt+" prints", strings.Count(log, "on stdout\n")+strings.Count(log, "on stderr\n"), 2)
				var traces []string
				for place, text := range map[string]string{"log": log, "file": strings.Join(b.Read("gc/"+attempt+".gc"), "")} {
					if traced.MatchString(text) {
						traces = append(traces, place)
					}
				}
				b.want(attempt+" traces", traces, c.traces)
			}
		})
	}
}
