package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// The diamond's steps each add their name to a line, and leave a mark. One fails or stalls if a file says so.
const (
	diamond = `params:
  day: monday
steps:
  join:
    input: [step:left, step:right]
    output: out/${params.day}
    <<: &step {files: step.sh, mapper: step.sh, numReduceTasks: 0, cmdenv: [PARENT=x@BOX@]}
  top: {input: in, <<: *step}
  left: {input: "step:top", <<: *step, files: [step.sh, left.txt]}
  right:
    input: step:top
    output: right/${params.day}
    settings: {my.key: 1}
    <<: *step
`
	stepScript = `#!/bin/sh
BOX=${PARENT#x} # a variable that named the box would make all its files code
: > "$BOX/ran-$mapreduce_job_name"
while [ -e "$BOX/stall-$mapreduce_job_name" ]; do sleep 0.05; done
[ ! -e "$BOX/fail-$mapreduce_job_name" ] && sed "s/\t*$/ $mapreduce_job_name/"
`
	diamondOutput = "a top left join\t\na top right join\t\n"
)

type diamondBox struct{ streamBox }

func newDiamond(t *testing.T) diamondBox {
	b := diamondBox{newStreamBox(t, "in", "a\n", "job/step.sh", stepScript, "job/left.txt", "1")}
	b.Write("job/p.yaml", strings.ReplaceAll(diamond, "@BOX@", b.Dir))
	return b
}

func (b diamondBox) start(options string) *sandbox.Process {
	b.t.Helper()
	for _, mark := range b.Glob("ran-*") {
		b.Must(os.Remove(b.Path(mark)))
	}
	p := b.Command(strings.Fields("run job/p.yaml -Dmapreduce.map.maxattempts=1 " + options)...)
	b.Must(p.Start())
	return p
}

// runs wants just these steps to run, by name.
func (b diamondBox) runs(status int, options, steps string) *sandbox.Process {
	b.t.Helper()
	p := b.start(options).Exit(status)
	if ran := strings.ReplaceAll(strings.Join(b.Glob("ran-*"), " "), "ran-", ""); ran != steps {
		b.t.Fatalf("%s: ran %q, want %q\n%s", options, ran, steps, &p.Err)
	}
	return p
}

func (b diamondBox) edit(name, from, to string) {
	b.Write(name, strings.Replace(b.Read(name)[0], from, to, 1))
}
func (b diamondBox) remove(name string) { b.Must(os.RemoveAll(b.Path(name))) }

func (b diamondBox) wantFinished() {
	b.t.Helper()
	lines := slices.Sorted(strings.Lines(b.Output("out/monday")))
	b.want("the output", strings.Join(lines, ""), diamondOutput)
	b.WantNone("scratch/*", "out/.*", "right/.*")
}

func TestAFailingBranchStopsOnlyWhatNeedsItAndIsResumed(t *testing.T) {
	t.Parallel()
	b := newDiamond(t)
	b.Write("fail-left", "")
	b.runs(1, "", "left right top").Says(`\("left"\) failed`, `\("join"\) did not run, since it needs .*"left"`, "resumes after .*: top, right")
	b.WantOutput("right/monday", "a top right\t\n")
	b.WantNone("out/*")
	b.remove("fail-left")
	b.runs(0, "", "join left").Says(`Skipping "top"`, `Skipping "right"`)
	b.wantFinished()
	b.runs(0, "", "").Says(`Skipping "join", which is up to date`)
}

func TestEachChangeRerunsItsStepAndThoseAfter(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(diamondBox)
		options, ran string
	}{
		"nothing but a script's time": {func(b diamondBox) { b.Write("job/step.sh", stepScript) }, "", "join"},
		"a script":                    {func(b diamondBox) { b.Write("job/step.sh", stepScript+"\n") }, "", "join left right top"},
		"a shipped file":              {func(b diamondBox) { b.Write("job/left.txt", "2") }, "", "join left"},
		"a setting":                   {func(b diamondBox) { b.edit("job/p.yaml", "my.key: 1", "my.key: 2") }, "", "join right"},
		"a shared setting":            {func(diamondBox) {}, "-Dmy.key=3 -Dother=1", "join left right top"},
		"a part of an output":         {func(b diamondBox) { b.remove("right/monday/part-00000") }, "", "join right"},
		"the data between steps":      {func(b diamondBox) { b.remove("scratch") }, "", "join left right top"},
		"the user's word":             {func(diamondBox) {}, "--rerun left", "join left"},
		"an input with its old size and time": {func(b diamondBox) {
			before, err := os.Stat(b.Path("in"))
			b.Must(err)
			b.Write("in", "a\r")
			b.Must(os.Chtimes(b.Path("in"), before.ModTime(), before.ModTime()))
		}, "", "join left right top"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newDiamond(t)
			b.Write("fail-join", "")
			b.runs(1, "", "join left right top")
			b.remove("fail-join")
			c.change(b)
			b.runs(0, c.options, c.ran)
			b.wantFinished()
		})
	}
}

func TestAFileThatACommandNamesIsCode(t *testing.T) {
	t.Parallel()
	for _, mapper := range []string{
		`sh -c "cat | sed -f '@/my tools/edit.sed'"`, `sed -f@/link/edit.sed`, `sh -c "sed -f @/link/*"`, `sh -c "cd @/link; sed -f edit.sed"`,
		"sh -c 'sed -f $F'\n    cmdenv: {F: @/link/edit.sed}",
	} {
		b := newStreamBox(t, "in", "a\n", "my tools/edit.sed", "s/a/b/")
		b.Must(os.Symlink("my tools", b.Path("link")))
		b.Write("p.yaml", "steps:\n  only:\n    input: in\n    output: out\n    mapper: "+strings.ReplaceAll(mapper, "@", b.Dir))
		b.Run(0, "run", "p.yaml")
		b.Run(0, "run", "p.yaml").Says("Skipping")
		b.Write("my tools/edit.sed", "s/a/c/")
		b.Run(0, "run", "p.yaml")
		b.WantOutput("out", "c\t\n")
	}
}

func TestAKillAtEachStepIsResumed(t *testing.T) {
	for step, rest := range map[string]string{"top": "join left right top", "left": "join left", "right": "join right", "join": "join"} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			b := newDiamond(t)
			const slots = "-Dyarn.nodemanager.resource.cpu-vcores=2"
			b.runs(0, slots, "join left right top")
			b.Write("stall-"+step, "")
			p := b.start(slots + " --rerun top")
			b.awaitFile("ran-" + step)
			b.await("all else has finished", func() bool {
				logs := b.Read("state/rackfold/jobs/*/events.jsonl")
				return strings.Count(logs[1], `"job_succeeded"`) == 4-len(strings.Fields(rest))
			})
			b.Must(p.Process.Signal(syscall.SIGKILL))
			p.Exit(-1)
			b.remove("stall-" + step)
			b.runs(0, slots, rest)
			b.wantFinished()
		})
	}
}

func TestAGraphReplacesOnlyItsOwnOutput(t *testing.T) {
	t.Parallel()
	b := newDiamond(t)
	b.run(0, "-output right/monday -mapper cat")
	b.runs(5, "", "").Says("right/monday already exists")
	b.runs(0, "--overwrite", "join left right top")
	b.runs(0, "day=tuesday", "join left right top")
	b.runs(0, "", "")
	b.Write("out/monday/notes", "mine")
	b.runs(5, "", "").Says(`not replaced: the job did not write "notes"`)
	b.runs(5, "--overwrite", "")
	b.remove("out/monday/notes")

	b.Write("stall-left", "")
	first := b.start("--rerun top")
	b.awaitFile("ran-left")
	second := b.Command("run", "job/p.yaml", "--overwrite")
	if err := second.Run(); err == nil {
		t.Error("two runs were let at one output")
	}
	second.Says("in use by another run")
	b.remove("stall-left")
	first.Exit(0)
	b.wantFinished()
}

func TestDryRunAndUntil(t *testing.T) {
	t.Parallel()
	b := newDiamond(t)
	table := func(options string) string {
		return strings.Join(strings.Fields(b.runs(0, "--dry-run "+options, "").Out.String()), " ")
	}
	b.want("before", table("--until left"), "Step Would After Splits Reducers Output "+
		"top run - 1 0 (temporary) left run top ? 0 (temporary) right wait top - - right/monday join wait left,right - - out/monday")
	b.WantNone("state", "scratch", "out", "right")
	b.runs(0, "--until left", "left top").Says(`Stopped after "left", whose output is /`)
	b.runs(0, "--until left", "")
	b.want("after", strings.HasPrefix(table(""), "Step Would After Splits Reducers Output top skip - - - (temporary) left skip"), true)
	b.runs(0, "", "join right")
	b.wantFinished()
	b.runs(1, "--until nowhere", "").Says(`there is no step "nowhere"`)
}

func TestAPipelinesFaultsHaveLineAndColumn(t *testing.T) {
	t.Parallel()
	const a = "steps:\n  a:\n    input: in\n    output: out\n"
	for text, want := range map[string]string{
		a + "    maper: cat":                       `5:5: there is no option maper; did you mean mapper\?`,
		a + "    numReduceTasks: many":             `5:21: .*"many"`,
		a + "    after: [b]":                       `5:13: there is no step "b"; there are a`,
		a + "    files: gone.py":                   `5:12: cannot ship .*gone.py`,
		a + "    mapper: [cat, sort]":              `5:19: mapper takes one value`,
		a + "    mapper: {print $1}":               `5:\d+: .*needs quotes`,
		a + "    totalOrder: yes":                  `5:17: totalOrder is true or false`,
		a + "    inputformat: Parquet":             `2:3: step a: .*Parquet`,
		a + "    output: again":                    `5:5: .*already defined`,
		a + "\tmapper: cat":                        `5:1: this is not valid YAML`,
		a + "    mapper: ${params.x}":              `5:13: there is no parameter x`,
		a + "params: {x: }":                        `5:10: the parameter x has no value; add x=VALUE`,
		a + "settings: {io.sort.mb: x}":            `5:12: .*io.sort.mb`,
		a + "stages:":                              `5:1: there is no section "stages"`,
		a + "  b: {input: in}":                     `5:3: step b has no output, and no step reads step:b`,
		a + "    after: b\n  b: {input: 'step:a'}": `2:3: the steps form a cycle.*"a" waits for "b" waits for "a"`,
		a + "    mapper: grep ${params.x}\nparams: {x: '; rm -r /none'}": `5:13: the parameter x is .* would not stay one word`,
		"": `1:1: a pipeline file is one YAML document`,
	} {
		b := newStreamBox(t, "in", "a\n", "p.yaml", text)
		b.Run(1, "run", "p.yaml").Says("^rackfold run: p.yaml:" + want)
		b.WantNone("out")
	}
}

const waitingReader = `params:
  day:
steps:
  clean: {input: "in/${params.day}", mapper: cat, output: work}
  report:
    input: step:clean
    mapper: sh -c "touch $BOX/started; while [ -e $BOX/stall ]; do sleep 0.05; done; cat"
    output: report/${params.day}
`

func TestWhatARunStillReadsIsNotReplacedUnnoticed(t *testing.T) {
	t.Parallel()
	b := newStreamBox(t, "in/1", "one\n", "in/2", "two\n", "stall", "", "p.yaml", waitingReader)
	start := func(args ...string) *sandbox.Process {
		p := b.Command(append([]string{"run", "p.yaml", "day=1"}, args...)...)
		b.Must(errors.Join(os.RemoveAll(b.Path("started")), p.Start()))
		b.awaitFile("started")
		return p
	}
	first, second := start(), b.Command("run", "p.yaml", "day=2")
	b.want("the second is refused", second.Run() != nil, true)
	second.Says("output work: .*in use by another run")
	b.Must(os.Remove(b.Path("stall")))
	first.Exit(0)
	b.WantOutput("report/1", "one\t\n")

	b.Write("stall", "")
	first = start("--rerun", "report") // which reuses work, and so does not lock it
	b.Must(b.Command("run", "p.yaml", "day=2", "--until", "clean").Run())
	b.Must(os.Remove(b.Path("stall")))
	first.Exit(1).Says("its input work has been changed during this run")
}

func TestRunsThatStartTogetherLeaveTheGraphUsable(t *testing.T) {
	t.Parallel()
	b := newStreamBox(t, "p.yaml", "steps:\n  a: {input: in}\n  b: {input: 'step:a', output: out}\ndefaults: {mapper: cat}")
	for round := range 12 {
		b.Write("in", fmt.Sprintln(round))
		first, second := b.Command("run", "p.yaml"), b.Command("run", "p.yaml")
		b.Must(errors.Join(first.Start(), second.Start()))
		_, _ = first.Wait(), second.Wait() // either may be refused
		b.Run(0, "run", "p.yaml")
		b.WantOutput("out", fmt.Sprint(round, "\t\n"))
	}
}

func TestAGlobOrAFolderOverAnotherStepsOutputWaitsForIt(t *testing.T) {
	t.Parallel()
	for _, input := range []string{"days/*", "'d*/{1,2}/part-*'", "days\n    settings: {mapreduce.input.fileinputformat.input.dir.recursive: true}"} {
		text := "params: {day: 1}\ndefaults: {mapper: cat}\nsteps:\n  daily:\n    input: in/${params.day}\n    output: days/${params.day}\n  total:\n    output: total\n    input: " + input
		b := newStreamBox(t, "in/1", "one\n", "in/2", "two\n", "p.yaml", text)
		b.Run(1, "run", "p.yaml").Says(`step "total" reads .* does not wait for it`)
		b.Write("p.yaml", text+"\n    after: daily")
		b.Run(0, "run", "p.yaml")
		b.Run(0, "run", "p.yaml", "day=2")
		b.WantOutput("total", "one\t\ntwo\t\n")
		b.Run(0, "run", "p.yaml", "day=2").Says(`Skipping "total"`)
		b.Write("days/1/part-00000", "uno\n")
		b.Run(0, "run", "p.yaml", "day=2")
		b.WantOutput("total", "two\t\nuno\t\n")
	}
}
