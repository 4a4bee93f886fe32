package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

const twoSlots = " -D yarn.nodemanager.resource.cpu-vcores=2 "

func distinctLines(n int) string {
	random := rand.New(rand.NewPCG(1, 1))
	return numberedLines(n, func(i int) string { return fmt.Sprintf("%016x\t%d", random.Uint64(), i) })
}

// findingsIn returns those of all the jobs that doctor --json has printed, and their causes.
func findingsIn(b *sandbox.Box, p *sandbox.Process) map[string]doctor.Finding {
	var jobs []struct{ Findings []doctor.Finding }
	b.Must(json.Unmarshal(p.Out.Bytes(), &jobs))
	found := map[string]doctor.Finding{}
	for _, job := range jobs {
		for _, f := range job.Findings {
			for _, cause := range f.Causes {
				if _, known := found[cause.Name]; !known {
					found[cause.Name] = cause
				}
			}
			found[f.Name] = f
		}
	}
	return found
}

func diagnose(b *sandbox.Box, job *sandbox.Process) map[string]doctor.Finding {
	return findingsIn(b, b.Run(0, "doctor", "--json", firstJob(job)))
}

// installed makes the program a command of the box's shell.
func installed(b *sandbox.Box, line string) *sandbox.Process {
	p := b.Command()
	if len(b.Glob("bin")) == 0 {
		b.Must(os.Mkdir(b.Path("bin"), 0o777))
		b.Must(os.Symlink(p.Path, b.Path("bin/rackfold")))
	}
	p.Path, p.Args, p.Env = "/bin/sh", []string{"sh", "-c", line}, append(p.Env, "PATH="+b.Path("bin")+":"+os.Getenv("PATH"))
	return p
}

// Each fault takes most of its job's time, however slow the machine is. That the advice helps is judged by a count.
func TestTheDoctorsAdviceMendsEachFault(t *testing.T) {
	input := distinctLines(400_000)
	for _, c := range []struct{ finding, job, before, after string }{
		{"spills", "example sort in out -D mapred.reduce.tasks=1 -D io.sort.mb=1 -D io.sort.factor=2 -D fs.local.block.size=99000000", "Map spills>10", "Map spills=1"},
		{"merge-passes", "example sort in out -D io.sort.factor=2 -D fs.local.block.size=250000", "Disk-to-disk merges>30", "Disk-to-disk merges=0"},
		{"tiny-maps", "example grep in out ^abc -D mapred.max.split.size=20000", "Launched map tasks>400", "Launched map tasks=4"},
		{"small-files", "streaming -input small -output out -mapper cat -reducer cat", "Launched map tasks>99", "Launched map tasks<6"},
		{"many-reducers", "example wordcount small out -D mapred.reduce.tasks=300 -D rackfold.input.pack=true", "Launched reduce tasks>299", "Launched reduce tasks=2"},
		{"idle-combiner", "streaming -input in -output out -mapper cat -combiner cat -reducer wc", "Combine input records=400000", "Combine input records=0"},
		{"idle-memory", "example grep in out ^abc -D yarn.nodemanager.resource.memory-mb=2048 -D mapreduce.map.memory.mb=2048", "Launched map tasks=1", "Launched map tasks=2"},
		{"few-reducers", "streaming -input in -output out -mapper cat -file slow -reducer slow", "Launched reduce tasks=1", "Launched reduce tasks=2"},
	} {
		t.Run(c.finding, func(t *testing.T) {
			b := sandbox.New(t, "in", input, "slow", "#!/bin/sh\nsleep 2; wc")
			for i := range 100 {
				b.Write(fmt.Sprint("small/", i), "one line\n")
			}
			args := strings.Fields(c.job + twoSlots)
			found := diagnose(b, b.Run(0, args...).Counts(c.before))
			if found[c.finding].LostSeconds <= 0 {
				t.Fatalf("got %v", found)
			}
			b.Must(os.RemoveAll(b.Path("out")))
			mended := b.Run(0, slices.Concat(args, strings.Fields(strings.Join(found[c.finding].Fix, " ")))...).Counts(c.after)
			if again, stays := diagnose(b, mended)[c.finding]; stays {
				t.Errorf("after the advice: %v", again)
			}
		})
	}
}

func TestHealthyJobsGetNoFinding(t *testing.T) {
	b := sandbox.New(t, "in", distinctLines(400_000), "words", strings.Repeat("to be or not to be\n", 300_000), "tiny", "a\n")
	for i, job := range []string{"example sort in", "example wordcount words", "example wordcount tiny", "example teragen 100k", "streaming -mapper cat -reducer uniq -numReduceTasks 2 -input in -output"} {
		p := b.Run(0, strings.Fields(fmt.Sprint(job, " out", i, twoSlots))...)
		if wantIn(t, b.Run(0, "doctor", firstJob(p)).Out.String(), "No findings."); strings.Contains(p.Err.String(), "Doctor") {
			t.Errorf("%s: %s", job, &p.Err)
		}
	}
}

func TestSkewNamesTheHotKeyAndClosesTheSummary(t *testing.T) {
	b := newStreamBox(t, "in", numberedLines(51_200, func(i int) string {
		return fmt.Sprintf("%s\t%d", map[bool]string{true: "nu\x1bll", false: fmt.Sprint("k", i)}[i%8 > 0], i)
	}))
	p := b.run(0, "-mapper cat -numReduceTasks 2 -D mapreduce.job.maps=2"+twoSlots+b.script("reducer", `awk 'NR % 10000 == 0 { system("sleep 1") }'`))
	p.Says(`^Doctor: One reducer has far more input than the others \(about .* lost\)$`, "-combiner", "rackfold doctor "+firstJob(p))
	wantIn(t, b.Run(0, "doctor", firstJob(p)).Out.String(), `The key "nu\x1bll" has about 44800 records, 87% of the job's.`)

	ranked := runExample(b.Box, 0, "secondarysort in ranked") // whose sorted keys are all distinct
	wantIn(t, b.Read("state/rackfold/jobs/" + firstJob(ranked) + "/events.jsonl")[0], `"hotKeys":[{"key":"\"nu\\x1bll\"","records":44800}]`)
}

func TestSkewAdvisesACombinerOnlyWhereItPays(t *testing.T) {
	b := newStreamBox(t, "in", numberedLines(51_200, func(i int) string {
		return fmt.Sprintf("%d\t%s", i, map[bool]string{true: "US", false: fmt.Sprint("k", i)}[i%8 > 0])
	}))
	job := "--overwrite -numReduceTasks 2" + twoSlots + b.script("reducer", `awk 'NR % 20000 == 0 { system("sleep 1") }'`)
	for options, want := range map[string][]string{
		"-mapper cat -partitionBy 2":                                             {`The keys that are partitioned by "US" have about`, "Partition by more"},
		"-D mapreduce.job.maps=1" + b.script("mapper", "cut -f 2"):               {`The key "US" has about`, "Neither more reducers nor more combining"},
		"-D mapreduce.job.maps=2 -combiner cat" + b.script("mapper", "cut -f 2"): {"Neither more reducers nor more combining"},
	} {
		wantIn(t, b.Run(0, "doctor", firstJob(b.run(0, job+options))).Out.String(), want...)
	}
}

func TestTheDoctorWarnsOfMemoryBeforeMoreInputKillsTheJob(t *testing.T) {
	b := newStreamBox(t, "in", "470M\n")
	job := b.script("mapper", "dd if=/dev/zero bs=$(cat) count=1 2>/dev/null | (sleep 2; cat >/dev/null)") + oneTry + "--overwrite -D mapreduce.job.maps=1 -D mapreduce.map.memory.mb=512 "
	warning := diagnose(b.Box, b.run(0, job))["tight-memory"]
	wantIn(t, warning.Title, "close to their memory limit")
	b.Write("in", "560M\n")
	wantIn(t, diagnose(b.Box, b.run(1, job))["tight-memory"].Title, "run out of memory")
	if again, stays := diagnose(b.Box, b.run(0, job+strings.Join(warning.Fix, " ")))["tight-memory"]; stays {
		t.Errorf("after the advice: %v", again)
	}
}

func TestTheCommandThatUnpacksALargeFileWorks(t *testing.T) {
	var packed bytes.Buffer
	text, w := distinctLines(300_000), gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // Close reports it
	b := sandbox.New(t)
	b.Must(w.Close())
	b.Write("it's $big.gz", packed.String())
	fix := diagnose(b, b.Run(0, append(strings.Fields("example grep"+twoSlots), "it's $big.gz", "out", "a.*b.*c.*d.*e.*f$")...))["unsplittable"].Fix
	if len(fix) != 1 {
		t.Fatalf("got %q", fix)
	}
	if b.Must(installed(b, fix[0]).Run()); !slices.Equal(b.Read("it's $big"), []string{text}) {
		t.Errorf("%s did not unpack it", fix[0])
	}
}

func TestTheDoctorOnACommandThatSpins(t *testing.T) {
	b := newStreamBox(t, "in", "a\n")
	found := diagnose(b.Box, b.run(0, "-D mapreduce.job.maps=1"+b.script("mapper", "(ulimit -t 2; while :; do :; done); true")))
	if f, fires := found["command"]; !fires || f.LostSeconds != 0 {
		t.Errorf("got %v", found)
	}
}

func TestTheDoctorRefusesWhatItCannotRead(t *testing.T) {
	b := sandbox.New(t, "history.txt", `{"entity":"dag_1_0001_1","entitytype":"TEZ_DAG_ID"}`, "notes", "hello", "app.lz4", "LZ4Block", "cut.jhist", "Avro-Binary\n{", "logs/app-1", "")
	for name, want := range map[string]string{
		"history.txt": "Tez's history", "notes": "neither MapReduce's .jhist nor", "app.lz4": "codec=zstd", "cut.jhist": "schema is damaged",
		"logs": "name a file in it", "job_1": "neither a file nor a job's id", "job_1_0001": "no job_1_0001 in your history",
	} {
		b.Run(1, "doctor", name).Says(want)
	}
	b.Run(1, "locality", "notes").Says("is not on HDFS")
}
