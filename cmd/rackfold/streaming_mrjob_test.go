//go:build hadoop

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

// installMrjob returns the programs' folder of a virtual environment in the user's cache.
func installMrjob(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	venv := filepath.Join(cache, "rackfold-mrjob-0.7.4")
	python := filepath.Join(venv, "bin", "python3")
	if exec.CommandContext(t.Context(), python, "-c", "import mrjob.job").Run() != nil {
		for _, step := range [][]string{{"python3.11", "-m", "venv", "--clear", venv}, {python, "-m", "pip", "install", "--quiet", "mrjob==0.7.4"}} {
			if printed, err := exec.CommandContext(t.Context(), step[0], step[1:]...).CombinedOutput(); err != nil {
				t.Fatalf("mrjob needs Python 3.11 and PyPI: %q: %v\n%s", step, err, printed)
			}
		}
	}
	return filepath.Dir(python)
}

func TestMrjobTakesUsForHadoop(t *testing.T) {
	bin := installMrjob(t)
	b := newStreamBox(t, "good", "b a c\na b d\na\n", "bad", "a\npoison\n", "any.jar", "")
	b.Env = append(b.Env, "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+t.TempDir())
	script, err := filepath.Abs("testdata/mrjob/words_by_count.py")
	b.Must(err)
	run := func(status int, input string) *sandbox.Process {
		p := b.Command()
		python := filepath.Join(bin, "python3")
		p.Path, p.Args = python, []string{
			python, script, "-r", "hadoop", "--no-conf", "--hadoop-bin", p.Path, "--hadoop-streaming-jar", "any.jar",
			"--hadoop-tmp-dir", "file://" + b.Path("tmp"), p.Args[1], input,
		}
		b.Must(p.Start())
		return p.Exit(status)
	}

	// mrjob prints only the counters that it has parsed, and with no prefix.
	p := run(0, "good").Says("^Counters: ", "^\twords\n\t\tdistinct=4\n\t\tlines=3\n", "^\twords\n\t\tcounts=3\n").Counts("Combine input records=7")
	b.want("output", p.Out.String(), "1\t\"c d\"\n2\t\"b\"\n3\t\"a\"\n")
	b.WantNone("tmp/*")

	p = run(1, "bad").Says("Step 1 of 2 failed", `split: .*/bad:0\+9`, "the last of 4 failed attempts")
	b.wantTold(p, "ValueError: cannot count poison", 1)
}
