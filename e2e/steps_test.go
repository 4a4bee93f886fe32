package e2e

import (
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rackfold/rackfold"
)

const heavyRows = 100_000 // of 1 KiB: more than a worker's memory

// skewedJoin has a key whose left side is heavy, and one whose right side is. It counts each one's pairs.
func skewedJoin(p *rackfold.Plan, a paths) {
	filler := strings.Repeat("x", 1<<10)
	side := func(heavy, light string) rackfold.Data[string, string] {
		return rackfold.Map(p.Range(heavyRows), func(row int64, _ struct{}, out *textPairs) error {
			if out.Emit(heavy, filler); row < 2 {
				out.Emit(light, filler)
			}
			return nil
		})
	}
	joined := rackfold.Join("join", side("left", "right"), side("right", "left"), rackfold.Reducers(1))
	rackfold.MapTask(joined, func(records iter.Seq2[string, rackfold.Pair[string, string]], out *rackfold.Emitter[string, int]) error {
		whole := map[string]int{}
		for key, pair := range records {
			if pair.Left == filler && pair.Right == filler {
				whole[key]++
			}
		}
		out.Emit("left", whole["left"])
		out.Emit("right", whole["right"])
		return nil
	}).WriteText(a.Out)
}

func TestEitherSideOfAJoinMayExceedMemory(t *testing.T) {
	b := newBox(t)
	b.run(0, "skewed none out"+least)
	b.WantOutput("out", fmt.Sprintf("left\t%d\nright\t%[1]d\n", 2*heavyRows))
}

// severalSteps drops the words of the side file "stop", and writes the rest and the commonest.
func severalSteps(p *rackfold.Plan, a paths) {
	stop := rackfold.SideFile(p, "stop", io.ReadAll)
	dropped := rackfold.NamedOutput[string, int](p, "dropped")
	counts := rackfold.Map(rackfold.CSV[struct{ Word string }](p, a.In), func(_ int64, row struct{ Word string }, out *rackfold.Emitter[string, int]) error {
		if row.Word == string(stop()) {
			dropped.Emit(out, row.Word, 1)
		} else {
			out.Emit(row.Word, 1)
		}
		return nil
	}).Fold("count", rackfold.Sum)
	rackfold.Top("top", counts, 1, func(_ string, n int) int { return n }).WriteText(a.Out)
	dropped.Fold("dropped", rackfold.Sum).WriteText(a.Out + "-dropped")
}

func TestSeveralStepsInWorkerProcesses(t *testing.T) {
	b := newBox(t, "in", "word\na\nthe\nb\nthe\nb\nbad,row\nthe\n", "stop", "the")
	b.run(1, "steps in out").Says(`/in, offset 19: bad record`)
	b.WantNone("out*")
	b.run(0, "steps in out -Drackfold.bad.records.max=1"+reducers(2)+blockSize(8)+overHTTP).Says(`out/_BAD_RECORDS.jsonl`)
	b.WantOutput("out", "b\t2\n")
	b.WantOutput("out-dropped", "the\t3\n")
}

func TestATrialNeverReplacesAFullOutput(t *testing.T) {
	b := newBox(t, "in", lines(1000, func(int) string { return "a" }))
	for range 2 {
		b.run(0, "count in out --sample 10% --overwrite").Counts("Map input records>50", "Map input records<200")
		b.want("markers", b.Glob("out/_*"), "[out/_SAMPLE]")
	}
	b.run(0, "count in out --overwrite")
	b.run(1, "count in out --sample 10% --overwrite").Says("a trial run replaces only another trial's")
	b.WantOutput("out", "a\t1000\n")
}

func spin(p *rackfold.Plan, a paths) { rackfold.Map(p.Lines(a.In), spinningMapper).WriteText(a.Out) }

// spinningMapper uses the CPU for as long as a profile needs to take many samples.
func spinningMapper(_ int64, line string, _ *textPairs) error {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail
		return time.Duration(usage.Utime.Nano())
	}
	for data, until := []byte(strings.Repeat(line, 1<<20)), used()+200*time.Millisecond; used() < until; {
		data[0] = byte(crc32.ChecksumIEEE(data))
	}
	return nil
}

func TestOneProfileCoversTheWorkers(t *testing.T) {
	b := newBox(t, "in/a", "a\n", "in/b", "b\n")
	b.run(0, "spin in out --cpuprofile cpu.prof").Says("go tool pprof -top cpu.prof")
	merged, err := profile.ParseData([]byte(b.Read("cpu.prof")[0]))
	b.Must(err)
	b.want("the mapper is in it", strings.Contains(merged.String(), "e2e.spinningMapper"), true)
	b.run(1, "spin in other --cpuprofile no/such").Says("no such file")
}
