package pipeline

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/yamlcheck"
)

const sample = `params:
  day: 01
  at: logs/${params.day}
settings: {a: no}
steps:
  first: &common
    input: [ "${params.at}", x ]
    cmdenv: {A: 1.10, B: null}
    mapper: >
      awk '{ print
      $1 }'
  second:
    <<: *common
    input: step:first # a comment
    cmdenv:
`

func TestValuesStayAsTheyWereTyped(t *testing.T) {
	const want = `{[{a=no 4 12}] [{{first 6 3} [{{input 7 5} [{logs/01 7 14} {x 7 30}]} {{cmdenv 8 5} [{A=1.10 8 14} {B=null 8 23}]} {{mapper 9 5} [{awk '{ print $1 }' 9 13}]}]} ` +
		`{{second 12 3} [{{input 14 5} [{step:first 14 12}]} {{cmdenv 15 5} []} {{mapper 9 5} [{awk '{ print $1 }' 9 13}]}]}]}`
	utf16 := "\xff\xfe" + strings.Join(strings.Split(sample, ""), "\x00") + "\x00"
	for _, text := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), strings.TrimSpace(sample), utf16} {
		if f, err := Read(strings.NewReader(text), nil); err != nil || fmt.Sprint(f) != want {
			t.Errorf("%.20q gave %v, %v", text, f, err)
		}
	}
}

func TestAnInvisibleCharacterInAParametersNameIsShown(t *testing.T) {
	if _, err := Read(strings.NewReader(strings.Replace(sample, "day:", "day\u00a0:", 1)), nil); !strings.Contains(fmt.Sprint(err), `"day\u00a0"`) {
		t.Errorf("got %v", err)
	}
}

func TestDepthIsBoundedAndWidthIsNot(t *testing.T) {
	for _, level := range []string{"[", "{a: ", "- ", "? ", "k"} {
		if _, err := Read(strings.NewReader("steps:\n "+strings.Repeat(level, 1000)+": a"), nil); !strings.Contains(fmt.Sprint(err), yamlcheck.ErrTooDeep.Error()) {
			t.Errorf("%q gave %.200v", level, err)
		}
	}
	wide := "steps:\n"
	for i := range 300 {
		wide += fmt.Sprintf("  s%d:\n    input:\n    - a\n    - b\n    cmdenv: {A: b, C: d}\n    after: [a, b]\n", i)
	}
	if f, err := Read(strings.NewReader(wide), nil); len(f.Steps) != 300 {
		t.Errorf("got %d steps, and %v", len(f.Steps), err)
	}
}

func FuzzEveryFaultHasAPlace(f *testing.F) {
	f.Add(sample)
	f.Add("steps: &a {<<: *a}")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read(strings.NewReader(text), nil)
		if _, placed := errors.AsType[Error](err); !placed && len(file.Steps) == 0 {
			t.Errorf("got no steps, and %v", err)
		}
	})
}
