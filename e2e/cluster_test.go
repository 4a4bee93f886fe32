//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/internal/testenv/clustertest"
)

const inContainers = " -Dmapreduce.job.ubertask.enable=false"

func newClusterBox(t *testing.T, files ...string) (box, *clustertest.Box) {
	b := newBox(t, files...)
	on := clustertest.Join(t, b.Box)
	on.Upload()
	return b, on
}

func TestClusterRunsSeveralStepsAsOneApplication(t *testing.T) {
	b, on := newClusterBox(t, "in", "word\na\nthe\nb\nthe\nb\nbad,row\nthe\n", "stop", "the")
	b.run(1, "steps in out").Says(`/in, offset 19: bad record`)
	p := b.run(0, "steps in out -Drackfold.bad.records.max=1"+reducers(2)+inContainers).Says(`out/_BAD_RECORDS.jsonl`)
	b.want("applications", strings.Count(p.Err.String(), "Submitted application"), 1)
	on.Download("out").WantOutput("out", "b\t2\n")
	on.Download("out-dropped").WantOutput("out-dropped", "the\t3\n")
}

func TestClusterResumesAGoPlan(t *testing.T) {
	b, on := newClusterBox(t, "in", "a 1\n", "fail", "")
	b.run(1, "diamond in out")
	b.Must(os.Remove(b.Path("fail")))
	b.run(0, "diamond in out").Says(`Skipping "top"`, `Skipping "right"`)
	on.Download("out-copy").WantOutput("out-copy", "a\t1\t1\n")
}

func TestClusterSendsAProfileBack(t *testing.T) {
	b, _ := newClusterBox(t, "in/a", "a\n")
	b.run(0, "spin in out --cpuprofile cpu.prof"+inContainers).Says("go tool pprof -top cpu.prof")
	b.want("it has samples", len(b.Read("cpu.prof")[0]) > 200, true)
}

func TestClusterTasksFitInSmallContainers(t *testing.T) {
	b, on := newClusterBox(t)
	b.run(0, "bigkey 700000 out -Dmapreduce.map.memory.mb=512 -Dmapreduce.reduce.memory.mb=512 -Dmapreduce.reduce.maxattempts=1 -Dmapreduce.map.maxattempts=1"+inContainers+overHTTP)
	on.Download("out").WantOutput("out", "key\t700000\n")
}

func TestClusterKeptRecordsComeBackToTheProgram(t *testing.T) {
	b, on := newClusterBox(t, "in", "b 1\na 2\nb 3\n")
	result, err := rackfold.Run(t.Context(), keepLists, paths{In: "in"}, rackfold.Set("mapreduce.job.user.name", on.User))
	b.Must(err)
	var got []string
	b.Must(rackfold.Each(result, "lists", func(key, list string) error {
		got = append(got, fmt.Sprint(key, "=", list))
		return nil
	}))
	b.want("the records", got, "[a=2 b=1,3]")
	b.want("a counter", result.Counter("Map-Reduce Framework", "Map input records"), 3)
}
