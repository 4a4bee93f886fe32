package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const oneTry = " -D mapreduce.map.maxattempts=1 "

func numbers(n int) string { return numberedLines(n, func(i int) string { return fmt.Sprint(i) }) }

func TestReplayHasTheAttemptsFilesAndEnvironment(t *testing.T) {
	b := newStreamBox(t, "in", numbers(1000), "banned", "617\n")
	b.Env = append(b.Env, "FROM_SHELL=shell", "API_TOKEN=hunter22")
	mapper := b.script("mapper", `echo "$FROM_SHELL $FROM_OPTION $my_key [$API_TOKEN]" >&2; ! grep -qxFf banned`)
	attempt := attemptID.FindString(b.run(1, mapper+oneTry+"-file banned -cmdenv FROM_OPTION=option -D my.key=setting").Err.String())
	if strings.Contains(strings.Join(b.Read("state/rackfold/jobs/*/*.replay"), ""), "hunter22") {
		t.Error("the history holds a secret from the environment")
	}
	b.Env = nil
	b.Must(os.Remove(b.Path("banned")))
	b.Run(1, "replay", attempt).Says(`^shell option setting \[\]$`, attempt+" fails: the mapper .* exited with status 1")
	wantIn(t, b.Run(0, "replay", "--bisect", attempt).Out.String(), "Record 618 of 1000 fails by itself", `/in", offset 2358:`+"\n\"617\"\n")
	b.Write("mended/mapper.sh", "#!/bin/sh\ncat\n")
	b.Must(os.Chmod(b.Path("mended/mapper.sh"), 0o755))
	wantIn(t, b.Run(0, "replay", attempt, "--files", "mended").Out.String(), "succeeds here")
	b.WantNone("out")
	b.Must(os.Remove(b.Path("in")))
	b.Run(1, "replay", attempt).Says("its input is gone")
}

func TestBisectTellsWhatKindOfFailureItIs(t *testing.T) {
	for mapper, want := range map[string]string{
		`awk '$1==20{seen=1} $1==70&&seen{exit 1}'`: "records 21 to 71 of 100 do together",
		`grep -qx 33 && kill -9 $PPID; true`:        "Record 34 of 100",
		`grep -qx 99 && exec sleep 600; true`:       "Record 2 of 2",
		`awk '$1==5{s=3} $1==90{s=4} END{exit s}'`:  "may be two faults: the mapper `mapper.sh` exited with status 3",
		`cat; exit 3`: "fails even when the mapper gets none",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			b := newStreamBox(t, "in", numbers(100))
			options := b.script("mapper", mapper) + oneTry + "-D mapreduce.job.maps=1"
			if strings.Contains(mapper, "sleep") {
				b.Write("in", "1\n99\n")
				options += " -D mapreduce.task.timeout=2000"
			}
			p := b.Command("replay", "--bisect", attemptID.FindString(b.run(1, options).Err.String()))
			_ = p.Run() // what it says tells how it ended
			wantIn(t, p.Out.String()+p.Err.String(), want)
		})
	}
}

func TestBisectAGoJobAndASequenceFile(t *testing.T) {
	const hit = `{"time":"2024-01-01T00:00:00Z","page":"/","ms":1}` + "\n"
	b := newStreamBox(t, "hits", strings.Repeat(hit, 40)+"{oops\n"+strings.Repeat(hit, 9), "in", numbers(50))
	attempt := attemptID.FindString(runExample(b.Box, 1, "logstats hits stats").Err.String())
	if found := b.Run(0, "replay", "--bisect", attempt).Out.String(); !strings.Contains(found, "Record 41 of 50") || !strings.HasSuffix(found, `"{oops"`+"\n") {
		t.Errorf("got %s", found)
	}
	b.Run(1, "replay", attempt, "--program", "missing").Says("add --program FILE")
	b.Run(1, "replay", strings.Replace(attempt, "_m_", "_r_", 1)).Says("only a map can be replayed")

	stored := b.run(0, "-output stored -mapper cat -reducer NONE -outputformat SequenceFileOutputFormat -D mapreduce.job.maps=1")
	b.Run(1, "replay", "attempt"+firstJob(stored)[3:]+"_m_000000_0").Says("nothing to replay")
	failed := b.run(1, b.script("mapper", "! grep -q ^42")+oneTry+"-input stored -inputformat SequenceFileInputFormat")
	wantIn(t, b.Run(0, "replay", "--bisect", attemptID.FindString(failed.Err.String())).Out.String(), "Record 43 of 50")
}
