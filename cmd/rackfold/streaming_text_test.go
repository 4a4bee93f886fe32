package main

import "testing"

func TestInputAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{"\ufeffb\t2\né\t1\n", "b\t2\r\né\t1\r\n", "b\t2\ré\t1\r", "b\t2\né\t1", "\ufeffb\t2\r\né\t1"} {
		b := newStreamBox(t, "in", text)
		b.wantTold(b.run(0, "-mapper cat -Dmapreduce.job.maps=3"), "warning", 0)
		b.WantOutput("out", "b\t2\né\t1\n")
	}
}

func TestUTF16InputIsNeverMisreadInSilence(t *testing.T) {
	for _, text := range []string{"\xff\xfea\x00b\x00\n\x00", "\xfe\xff\x00a\x00b\x00\n"} {
		newStreamBox(t, "in", text).run(1, "-mapper cat").Says("/in, offset 0: this is UTF-16 .* iconv")
		newStreamBox(t, "in", text[2:]).run(1, "-mapper cat").Says("/in, offset 0: this is UTF-16")
	}
}

func TestACommandsOutputAsItComes(t *testing.T) {
	for _, c := range []struct{ printed, want, warning string }{
		{`b\t2\r\na\t1\r\n`, "a\t1\nb\t2\n", ""},
		{`b\t2\na\t1`, "a\t1\nb\t2\n", ""},
		{`\357\273\277a\t1\nb\t2\n`, "b\t2\n\ufeffa\t1\n", "wrote a byte order mark"},
		{`\377\376a\000`, "\xff\xfea\x00\t\n", "wrote what looks like UTF-16"},
	} {
		b := newStreamBox(t, "in", "a\n")
		p := b.run(0, b.script("mapper", "printf '"+c.printed+"'"))
		if b.WantOutput("out", c.want); c.warning == "" {
			b.wantTold(p, "warning", 0)
		} else {
			p.Says("^warning: the mapper `mapper.sh` " + c.warning)
		}
	}
}

func TestReportsCountWithAnyLineEnd(t *testing.T) {
	b := newStreamBox(t, "in", "a\n")
	b.run(0, b.script("mapper", `r=reporter:counter:Mine,seen; printf "$r,1\r\n50%%\r$r,20\r$r,x\n$r,300" >&2`)).Counts("seen=321")
	b.want("log", b.Read("state/rackfold/jobs/*/logs/*")[0], "50%\rwarning: not of the form reporter:counter:GROUP,NAME,AMOUNT: reporter:counter:Mine,seen,x\n")
}
