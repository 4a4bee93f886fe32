package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
)

// diamond's step "left" fails while a file beside the input says so. "copy" reads what "join" writes.
func diamond(p *rackfold.Plan, a paths) {
	p.Lines(a.Out).Values().WriteText(a.Out+"-copy", rackfold.Name("copy"), rackfold.After("join"))
	top := rackfold.Reduce("top", pairs(p, a.In), list, rackfold.Version("1"))
	left := rackfold.Reduce("left", top, func(key string, vals *rackfold.Values[string], out *textPairs) error {
		if _, err := os.Stat(filepath.Join(filepath.Dir(out.Setting("mapreduce.cluster.local.dir")), "fail")); err == nil {
			return errors.New("told to fail")
		}
		return list(key, vals, out)
	})
	rackfold.Join("join", left, rackfold.Reduce("right", top, list)).WriteText(a.Out)
}

func cyclic(p *rackfold.Plan, a paths) {
	first := rackfold.Reduce("first", pairs(p, a.In), list, rackfold.After("second"))
	rackfold.Reduce("second", first, list).WriteText(a.Out)
}

func states(jobs []rackfold.JobResult) (text []string) {
	for _, job := range jobs {
		text = append(text, fmt.Sprint(job.Name, "=", job.State, map[bool]string{true: "(reused)"}[job.Reused]))
	}
	return text
}

func TestADiamondWithAFailingBranch(t *testing.T) {
	b := newBox(t, "in", "a 1\na 2\n", "fail", "")
	seen := map[string][]rackfold.State{}
	result, err := b.call(t.Context(), diamond, rackfold.Watch(func(job rackfold.JobResult) { seen[job.Name] = append(seen[job.Name], job.State) }))
	b.want("the error", strings.Contains(fmt.Sprint(err), "told to fail"), true)
	b.want("successful", states(result.Successful()), "[top=success right=success]")
	b.want("failed", states(result.Failed()), "[left=failed join=dependent-failed copy=dependent-failed]")
	b.want("left's states", seen["left"], "[waiting ready running failed]")
	b.want("join's states", seen["join"], "[waiting dependent-failed]")

	b.Must(os.Remove(b.Path("fail")))
	result, err = b.call(t.Context(), diamond)
	b.Must(err)
	b.want("resumed", states(result.Jobs), "[top=success(reused) right=success(reused) left=success join=success copy=success]")
	b.WantOutput("out-copy", "a\t1,2\t1,2\n")
	b.WantNone("scratch/*")

	result, err = b.call(t.Context(), diamond, rackfold.Rerun("copy"))
	b.Must(err)
	b.want("rerun", states(result.Jobs), "[top=success(reused) right=success(reused) left=success(reused) join=success(reused) copy=success]")
	b.want("an earlier run's counter", result.Jobs[0].Counter("Map-Reduce Framework", "Map input records"), 2)
}

func TestAnotherBinaryRerunsTheStepsWithNoVersion(t *testing.T) {
	b := newBox(t, "in", "a 1\n", "fail", "")
	b.run(1, "diamond in out")
	b.Must(os.Remove(b.Path("fail")))
	p := b.Command("diamond", "in", "out")
	program, err := os.ReadFile(p.Path)
	b.Must(err)
	b.Must(os.WriteFile(b.Path("rebuilt"), append(program, 0), 0o700))
	b.await("no other test's child has it open for writing", func() bool {
		p = b.Command("diamond", "in", "out")
		p.Path = b.Path("rebuilt")
		return p.Start() == nil
	})
	p.Exit(0).Says(`Skipping "top"`, `Running job: .*"right"`)
	b.want("steps skipped", strings.Count(p.Err.String(), "Skipping"), 1)
}

func TestDamagedDataBetweenStepsIsMadeAgain(t *testing.T) {
	b := newBox(t, "in", "a 1\n", "fail", "")
	b.run(1, "diamond in out")
	b.Must(os.Remove(b.Path("fail")))
	for _, name := range b.Glob("scratch/*/*") { // as a power cut leaves it
		info, err := os.Stat(b.Path(name))
		b.Must(err)
		b.Write(name, strings.Repeat("\x00", int(info.Size())))
		b.Must(os.Chtimes(b.Path(name), info.ModTime(), info.ModTime()))
	}
	b.run(0, "diamond in out").Says(`Running job: .*"top"`)
	b.WantOutput("out", "a\t1\t1\n")
}

func TestAResumedOutputListsTheBadRecordsOfSkippedSteps(t *testing.T) {
	b := newBox(t, "in", "word\na\nbad,row\n", "stop", "the")
	const line = "steps in out -Drackfold.bad.records.max=1"
	b.run(0, line)
	b.Must(os.RemoveAll(b.Path("out")))
	b.run(0, line)
	b.want("it is listed", strings.Contains(b.Read("out/_BAD_RECORDS.jsonl")[0], "bad,row"), true)
	b.Write("stop", "a")
	b.run(0, line)
	b.WantOutput("out-dropped", "a\t1\n")
}

func TestACycleIsNamedBeforeAnythingRuns(t *testing.T) {
	b := newBox(t, "in", "a 1\n")
	b.run(1, "cyclic in out").Says(`"first" waits for "second" waits for "first"`)
	b.WantNone("state", "out")
}
