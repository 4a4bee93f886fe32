package e2e

import (
	"strings"
	"testing"
)

const (
	oneAttempt = " -Dmapreduce.map.maxattempts=1 -Dmapreduce.reduce.maxattempts=1"
	impatient  = " -Dmapreduce.task.timeout=1000"
)

func TestAHungTaskTimesOutAndLeavesItsStacks(t *testing.T) {
	for _, side := range []string{"map", "reduce"} {
		t.Run(side, func(t *testing.T) {
			b := newBox(t, "in", side+" wait\n")
			b.run(1, "obey in out"+impatient+oneAttempt).Says(`failed: it made no progress for 1s \(mapreduce.task.timeout\): its log shows`, `^  log: `)
			b.want("its log has the stack", strings.Contains(strings.Join(b.Read("state/rackfold/jobs/*/logs/*"), ""), "e2e.waitForGo"), true)
		})
	}
}

func TestASlowTaskThatWorksDoesNotTimeOut(t *testing.T) {
	for name, in := range map[string]string{"many records": strings.Repeat("map nap\n", 45), "one record": "map toil\n", "one key": "reduce toil\n"} {
		t.Run(name, func(t *testing.T) {
			newBox(t, "in", in).run(0, "obey in out -Dmapreduce.task.timeout=3000"+oneAttempt)
		})
	}
}

func TestATaskOverItsMemoryIsKilledAndToldSo(t *testing.T) {
	for _, order := range []string{"map swell", "reduce swell", "map child swell"} {
		t.Run(order, func(t *testing.T) {
			side, _, _ := strings.Cut(order, " ")
			newBox(t, "in", order+"\n").run(1, "obey in out"+least+oneAttempt).
				Says(`its worker was killed for taking \d+ MiB with its children, where it may have 64; raise mapreduce.` + side + `.memory.mb`)
		})
	}
}

func TestDroppedTasksAreNamed(t *testing.T) {
	b := newBox(t, "in/a", "x\n", "in/b", "y\nmap fail\n", "in/c", "x\n")
	b.run(1, "obey in out -Dmapreduce.map.failures.maxpercent=33")
	for _, options := range []string{"", overHTTP} {
		b.run(0, "obey in out --overwrite -Dmapreduce.map.failures.maxpercent=34"+options).Counts("Failed map tasks=4", "Map input records=2").
			Says(`^warning: the output lacks the records of \S+/in/b:0\+11, since task_\w+ failed for good: .*told to fail`)
		b.WantOutput("out", "x\t2\n")
	}
	b.Write("in/b", "reduce fail\n")
	b.run(0, "obey in out --overwrite -Dmapreduce.reduce.failures.maxpercent=50"+reducers(2)).Says(`^warning: the output lacks part \d`)
	b.want("parts", len(b.Glob("out/part-*")), 1)
}

func TestAStragglersCopyWins(t *testing.T) {
	needTwoSlots(t)
	b := newBox(t, "in/a", "map once wait\n", "in/b", "the same size\n")
	b.run(0, "obey in out"+least).Counts("Launched map tasks=3", "Killed map tasks=1", "Failed map tasks=0", "map calls=2")
	b.WantOutput("out", "map once wait\t1\nthe same size\t1\n")
}

func TestReducersRunAgainAfterAMapWhoseOutputVaries(t *testing.T) {
	b := newBox(t, "in", "map vary\n")
	// Each attempt emits other keys. The first reducer then spoils what the second needs.
	b.run(0, "varying in out"+oneSlot+reducers(2)).Counts("Launched map tasks=2", "Reduce output records=100")
	b.want("records of the second attempt", strings.Count(b.Output("out"), "second"), 100)
}
