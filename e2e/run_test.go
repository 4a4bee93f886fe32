package e2e

import (
	"context"
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/examples"
)

// call runs a plan from this process, from "in" to "out".
func (b box) call(ctx context.Context, plan func(*rackfold.Plan, paths), options ...rackfold.RunOption) (rackfold.Result, error) {
	options = append(options, rackfold.Set("fs.defaultFS", "file:///"), rackfold.Set("mapreduce.framework.name", "local")) // whatever HADOOP_CONF_DIR says
	options = append(options, rackfold.Set("rackfold.history.dir", b.Path("state/rackfold")), rackfold.Set("mapreduce.cluster.local.dir", b.Path("scratch")))
	return rackfold.Run(ctx, plan, paths{In: b.Path("in"), Out: b.Path("out")}, options...)
}

func TestRunReturnsCountersAndMayBeCalledAgain(t *testing.T) {
	b := newBox(t, "in", "a b a\n")
	var console strings.Builder
	for range 2 {
		result, err := b.call(t.Context(), examples.WordCount, rackfold.Overwrite(), rackfold.Console(&console))
		b.Must(err)
		b.want("by name", result.Counter("Map-Reduce Framework", "Map output records"), 3)
		b.want("by id", result.Counter("org.apache.hadoop.mapreduce.TaskCounter", "REDUCE_INPUT_GROUPS"), 2)
		b.want("the console names the job", strings.Contains(console.String(), result.Jobs[0].ID), true)
		b.WantOutput("out", "a\t2\nb\t1\n")
	}
}

func TestTwoJobsInOnePlan(t *testing.T) {
	b := newBox(t, "in", "a b a\n")
	result, err := b.call(t.Context(), countTwice)
	b.Must(err)
	b.want("jobs", len(result.Jobs), 2)
	b.want("words in both", result.Counter("Map-Reduce Framework", "Map output records"), 6)
	b.WantOutput("out", "a\t2\nb\t1\n")
	b.WantOutput("out2", "a\t2\nb\t1\n")
}

func TestACancelledRunLeavesNoOutput(t *testing.T) {
	b := newBox(t, "in", "a\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.call(ctx, examples.WordCount); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	b.WantNone("out", "scratch/*", ".rackfold-*")
}

func TestRunRefusesAPlanThatInitLacks(t *testing.T) {
	b := newBox(t)
	if _, err := b.call(t.Context(), examples.TeraSort); err == nil || !strings.Contains(err.Error(), "pass it to rackfold.Init") {
		t.Errorf("got %v", err)
	}
}

var wanted = flag.String("wanted", "default", "the line that keepFlagged keeps")

func keepFlagged(p *rackfold.Plan, a paths) {
	p.Lines(a.In).Filter(func(_ int64, line string) bool { return line == *wanted }).Values().WriteText(a.Out)
}

func TestFlagsParsedAfterInitReachTheWorkers(t *testing.T) {
	if err := flag.Set("wanted", "given"); err != nil { // before the tests that run side by side
		t.Fatal(err)
	}
	b := newBox(t, "in", "default\ngiven\n")
	_, err := b.call(t.Context(), keepFlagged)
	b.Must(err)
	b.WantOutput("out", "given\n")
}
