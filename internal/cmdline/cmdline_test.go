package cmdline_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/cmdline"
)

type args struct {
	Top   int           `flag:"top" default:"10" help:"how many"`
	Quiet bool          `flag:"quiet"`
	Wait  time.Duration `flag:"wait"`
	Tags  []string      `flag:"tag" default:"all"`
	Out   string        `help:"where to write"`
	Sizes []int8        `default:"1"`
}

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"out":                                             "{10 false 0s [all] out [1]} {map[] false}",
		"--top 3 out --quiet 2 3 --wait=1m":               "{3 true 1m0s [all] out [2 3]} {map[] false}",
		"--tag a --tag b,c out --overwrite":               "{10 false 0s [a b,c] out [1]} {map[] true}",
		"-D a=b=c out -Dmapred.reduce.tasks=2 12":         "{10 false 0s [all] out [12]} {map[a:b=c mapreduce.job.reduces:2] false}",
		"-top 3 -quiet -tag -top -wait=1m out -overwrite": "{3 true 1m0s [-top] out [1]} {map[] true}",
		"out -sample 2.5% --cpuprofile p":                 "{10 false 0s [all] out [1]} {map[rackfold.cpuprofile:p rackfold.sample:0.025] false}",
		"-- -top":                                         "{10 false 0s [all] -top [1]} {map[] false}",
		"-- -Dout -5":                                     "{10 false 0s [all] -Dout [-5]} {map[] false}",
	} {
		var a args
		parsed, err := cmdline.Parse("prog", &a, strings.Fields(line))
		if got := fmt.Sprintf("%v {%v %v}", a, parsed.Settings, parsed.Overwrite); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", line, got, err, want)
		}
	}
}

func TestEmbeddedStructsStandInTheirPlace(t *testing.T) {
	type Common struct {
		In    string
		Quiet bool `flag:"quiet"`
	}
	var a struct {
		First string
		Common
		time.Time // is one argument, since it can be read from text
	}
	_, err := cmdline.Parse("prog", &a, strings.Fields("a -quiet b 2026-03-01"))
	if got := fmt.Sprint(a.First, a.Common, a.YearDay()); err != nil || got != "a{b true} 60" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		target     any
		line, want string
	}{
		{&args{}, "", "OUT is missing\nusage: prog [options] OUT [SIZES...]"},
		{&args{}, "out 300", `SIZES: "300" is out of range`},
		{&args{}, "out --top x", `"x" is not a whole number`},
		{&args{}, "out --bottom", "unknown flag: --bottom"},
		{&args{}, "out --sample 1", "must be a percentage"},
		{&args{}, "out --sample 0%", "must be a percentage"},
		{&args{}, "out -D", "-D needs a value"},
		{&struct{ In string }{}, "a b", `too many arguments, from "b" on`},
		{new(int), "", "must be a struct"},
		{&struct{ in string }{in: ""}, "", "must be exported"},
		{&struct{ A, B []string }{}, "", "only the last argument can be a slice"},
		{&struct{ A map[int]int }{}, "", "cannot be read from text"},
		{&struct {
			A bool `flag:"overwrite"`
		}{}, "", "--overwrite is taken"},
		{&struct {
			A int `default:"x"`
		}{}, "", "field A"},
	} {
		if _, err := cmdline.Parse("prog", c.target, strings.Fields(c.line)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T, %q: got %v, want %q", c.target, c.line, err, c.want)
		}
	}
}

func TestHelpShowsTheTags(t *testing.T) {
	_, err := cmdline.Parse("prog", &args{}, []string{"-h"})
	help, _ := errors.AsType[cmdline.Help](err)
	for _, want := range []string{"Usage: prog [options] OUT [SIZES...]", "where to write", "--top TOP", "how many (default 10)", "--overwrite", "-conf FILE"} {
		if !strings.Contains(string(help), want) {
			t.Errorf("no %q in\n%s", want, help)
		}
	}
}
