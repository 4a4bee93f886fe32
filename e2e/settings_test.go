package e2e

import (
	"strings"
	"testing"
)

func conf(key, value string) string {
	return "<configuration><property><name>" + key + "</name><value>" + value + "</value></property></configuration>"
}

func TestWaysToSetAKey(t *testing.T) {
	for line, parts := range map[string]int{
		"-D mapreduce.job.reduces=2 in out":               2,
		"in out -Dmapred.reduce.tasks=2":                  2,
		"-conf three.xml in out":                          3,
		"-D mapred.reduce.tasks=2 -conf three.xml in out": 2,
	} {
		t.Run("", func(t *testing.T) {
			b := newBox(t, "in", "a\n", "three.xml", conf("mapreduce.job.reduces", "3"))
			b.run(0, "count "+line)
			b.want(line, len(b.Glob("out/part-*")), parts)
		})
	}
}

func TestBadSettingsAreRefusedBeforeAnythingRuns(t *testing.T) {
	b := newBox(t, "in", "a\n", "bad.xml", conf("io.sort.mb", "lots"), "cut.xml", "<configuration>")
	for options, want := range map[string]string{
		"-D mapreduce.job.reduces=-2":        `mapreduce.job.reduces is "-2", but must be a whole number`,
		"-D io.sort.spill.percent=80":        `io.sort.spill.percent is "80", but must be`,
		"-D mapred.compress.map.output=yes":  `is "yes", but must be true or false`,
		"-D mapreduce.map.java.opts=-Xmx1gb": `must be JVM options`,
		"-D mapreduce.job.reduces":           `write -D key=value`,
		"-conf bad.xml":                      `bad.xml: io.sort.mb is "lots"`,
		"-conf cut.xml":                      `cut.xml is not a Hadoop settings file`,
		"-conf missing.xml":                  `missing.xml: no such file`,
	} {
		b.run(2, "count in out "+options).Says(want)
	}
	b.WantNone("out", "state")
}

func TestUnknownKeysAreKept(t *testing.T) {
	b := newBox(t, "in", "map setting my.colour\nmap setting mapreduce.job.reduce\n")
	p := b.run(0, "obey in out -D my.colour=red -D mapreduce.job.reduce=2").
		Says(`^warning: unknown setting "mapreduce.job.reduce": did you mean mapreduce.job.reduces\?$`)
	b.want("warnings", strings.Count(p.Err.String(), "warning"), 1)
	b.WantOutput("out", "is 2\t1\nis red\t1\nmap setting mapreduce.job.reduce\t1\nmap setting my.colour\t1\n")
}

func TestSecretsReachTasksButNotTheEventLog(t *testing.T) {
	b := newBox(t, "in", "map setting db.password\n")
	b.run(0, "obey in out -D db.password=swordfish")
	b.WantOutput("out", "is swordfish\t1\nmap setting db.password\t1\n")
	b.want("logged", b.events("job_submitted")[0].Plan.Settings["db.password"], "<masked>")
}
