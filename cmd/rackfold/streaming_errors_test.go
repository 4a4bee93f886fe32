package main

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func TestAFailedCommandIsToldOnceAndTriedFourTimes(t *testing.T) {
	b := newStreamBox(t, "in", "a\nb\n")
	p := b.run(1, b.script("mapper", `
awk 'BEGIN { for (i = 1; i <= 50; i++) print "step " i }' >&2
echo "reporter:status:at row 2" >&2
echo "$mapred_task_id 10:11:1${mapred_task_id##*_} pid 000$$ in $PWD and $TMPDIR: $0" >&2
printf 'no such \033[31mcolumn' >&2
exit 3`))
	host, err := os.Hostname()
	b.Must(err)
	p.Says("the mapper `mapper.sh` exited with status 3; its stderr ends:\n +step 33$", `in \. and \$TMPDIR: mapper.sh$`, "no such \uFFFD\\[31mcolumn$",
		"its last status was: at row 2$", "the last of 4 failed attempts", "split: "+regexp.QuoteMeta(b.Path("in"))+`:0\+4$`, "host: +"+regexp.QuoteMeta(host)+"$")
	b.wantTold(p, "no such", 1)
	b.want("attempts", b.attempts(), 4)
	_, path, _ := strings.Cut(p.Err.String(), "log:")
	log, err := os.ReadFile(strings.TrimSpace(path))
	b.Must(err)
	b.want("steps in the log", strings.Count(string(log), "step "), 50)
	b.WantNone("out")
}

func TestEachDistinctErrorIsTold(t *testing.T) {
	b := newStreamBox(t, "in", "a\n")
	p := b.run(1, "-mapper cat"+b.script("reducer", `case $mapred_task_id in *_[01]) echo HTTP 503;; *) echo HTTP 404;; esac >&2; exit 1`))
	b.wantTold(p.Says("the reducer `reducer.sh` exited"), "HTTP 503", 1)
	b.wantTold(p, "HTTP 404", 1)
}

func TestARetryKeepsNothingOfTheFailedAttempt(t *testing.T) {
	b := newStreamBox(t, "in", "a\t1\n")
	b.run(0, "-reducer NONE"+b.script("mapper", `cat; echo reporter:counter:Mine,runs,1 >&2
case $mapred_task_id in *_0) : > "${mapreduce_task_output_dir#file:}/half"; echo flaky >&2; exit 1;; esac`)).
		Says("warning: 1 attempt failed and ran again", "flaky").Counts("runs=1")
	b.WantOutput("out", "a\t1\n")
	b.WantNone("out/half")
}

func TestHowACommandEndedIsPutInWords(t *testing.T) {
	for command, want := range map[string]string{
		`sh -c "kill -TERM $$"`: `died of SIGTERM \(terminated\), and wrote nothing on stderr`,
		`sh -c "kill -KILL $$"`: `was killed \(SIGKILL\), perhaps .* memory`,
		`sh -c "exit 139"`:      `status 139, .* died of SIGSEGV`,
		`sh -c no-such-program`: `status 127, .* did not find a program`,
		`grep absent`:           `no line matched; .* -D stream.non.zero.exit.is.failure=false`,
	} {
		b := newStreamBox(t, "in", "a\n")
		b.run(1, "-Dmapreduce.map.maxattempts=1 -mapper cat -combiner", command).Says("the combiner .*" + want)
	}
}

func TestACommandThatCannotRunIsNotTried(t *testing.T) {
	const utf16 = "\xff\xfec\x00a\x00t\x00\n\x00"
	type refusal struct{ script, command, want string }
	refusals := []refusal{
		{"#!/bin/sh\r\ncat\r\n", "./s", `CRLF.* tr -d '\\r' < \./s`},
		{"#!/usr/bin/env sh\r\ncat\r\n", "s", "CRLF"},
		{"cat\r\n", "s", "CRLF"},
		{"cat\r\n", "sh -e -u s", "CRLF"},
		{"\ufeff#!/bin/sh\ncat\n", "s", "byte order mark, which hides its #! line; save it"},
		{"\ufeffcat\ntrue\n", "s", "byte order mark"},
		{"\ufeffcat\ntrue\n", "sh s", "byte order mark"},
		{utf16, "s", "UTF-16; convert it with: iconv"},
		{utf16[2:], "sh s", "UTF-16"},
		{utf16, "awk -f s", "UTF-16"},
		{"#!/no/such/python\n", "s", "interpreter /no/such/python, which is not there; install it"},
		{"#!/usr/bin/env no-such-python\n", "s", "interpreter no-such-python"},
		{"#!sh\n", "s", "make its first line #!/usr/bin/env sh"},
		{"", "left.sh", "left.sh was not shipped.* add -files left.sh"},
		{"", "sh -ex left.sh", "left.sh was not shipped"},
		{"", "awk -f left.sh", "left.sh was not shipped"},
		{"", "bin/s", "shipped under its base name, so call it s"},
		{"", "no-such-program", "neither shipped nor on the PATH"},
		{"", "LC_ALL=C sort", "use -cmdenv LC_ALL=C"},
		{"", "cut -f1 | sort", `no shell .* -reducer 'sh -c "cut -f1 \| sort"'`},
		{"", "cut -f1 |sort", "no shell"},
		{"", "cat|sort", `no shell .* -reducer 'sh -c "cat\|sort"'`},
		{"", "cat > result", "no shell runs it, so > is only an argument of cat"},
		{"", "cat 2>/dev/null", "no shell"},
	}
	if runtime.GOOS == "linux" {
		refusals = append(refusals, refusal{"#!/usr/bin/env sh -e\n", "s", "#!/usr/bin/env -S sh -e"})
	}
	for _, r := range refusals {
		b := newStreamBox(t, "in", "a\n", "bin/s", r.script, "left.sh", "cat\n")
		b.run(1, "-files bin/s -mapper cat -reducer", r.command).Says("the reducer .* cannot run: .*" + r.want)
		b.want(r.command+": attempts", b.attempts(), 0)
		b.WantNone("out")
	}
}

func TestACommandThatOnlyLooksWrongRuns(t *testing.T) {
	for command, want := range map[string]string{
		"cut -d | -f 2":           "b>c",
		"tr | >":                  "a>b>c",
		"grep -c >":               "1",
		`sh -c "tr a x | tr b y"`: "x|y>c",
		"bare":                    "a|b>c",
		"sh marked":               "a|b>c",
	} {
		b := newStreamBox(t, "in", "a|b>c\n", "bare", "cat\n", "marked", "\ufeff# a comment\ncat\n")
		b.run(0, "-files bare,marked -mapper", command)
		b.WantOutput("out", want+"\t\n")
	}
}

func TestCheckShowsTheKeysThatDiffer(t *testing.T) {
	const (
		sum  = `awk '{ s[$1] += $2 } END { for (k in s) print k "\t" s[k] }'`
		mean = `awk '{ s[$1] += $2; n[$1]++ } END { for (k in s) print k "\t" s[k] / n[k] }'`
	)
	b := newStreamBox(t, "in", strings.Repeat("a\t1\nb\t5\n", 20)+"a\t100\n")
	b.run(0, "-check -mapper cat -combiner", sum, "-reducer", sum).Says("all of the input.*: 2 keys", "same with small splits", "same with the combiner and other splits")
	b.run(1, "-check -mapper cat -combiner", mean, "-reducer", mean).Says("with the combiner.* differ for 1 of 2 keys", `"a": "[\d.]+", but before it was "5.71429"`, "a sum and a count")
	b.run(1, "-check -mapper", "sed 1d", "-reducer", sum).Says("with small splits, the results differ", "acts once in each task")
	b.wantTold(b.run(0, "-check -inputformat WholeFile -mapper", "sed 1d").Says("warning: not checked with small splits"), "The same", 0)
	b.WantNone("out")
}
