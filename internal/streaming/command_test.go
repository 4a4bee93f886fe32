package streaming

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestSplitCommand(t *testing.T) {
	for line, want := range map[string][]word{
		"":                nil,
		"  cut  -f1 ":     {{"cut", false}, {"-f1", false}},
		"a\tb c\\ d":      {{"a\tb", false}, {`c\`, false}, {"d", false}},
		"a\x00b":          {{"a\x00b", false}},
		"awk -F','":       {{"awk", false}, {"-F", false}, {",", true}},
		`a"b c"d`:         {{"a", false}, {"b c", true}, {"d", false}},
		`x '' ""`:         {{"x", false}},
		`"it's" 'a "b"'`:  {{"it's", true}, {`a "b"`, true}},
		"echo 'left open": {{"echo", false}, {"left open", true}},
	} {
		if got := splitCommand(line); !slices.Equal(got, want) {
			t.Errorf("%#q: got %v, want %v", line, got, want)
		}
	}
}

func FuzzSplitCommand(f *testing.F) {
	for _, seed := range []string{`sh -c "a 'b'"c`, "'' '", "\xff\t\"\x00"} {
		f.Add(seed)
	}
	token := regexp.MustCompile(`'([^']*)'?|"([^"]*)"?|([^ '"]+)`)
	f.Fuzz(func(t *testing.T, line string) {
		var want []word
		for _, match := range token.FindAllStringSubmatch(line, -1) {
			if text := strings.Join(match[1:], ""); text != "" {
				want = append(want, word{text, match[3] == ""})
			}
		}
		if got := splitCommand(line); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", line, got, want)
		}
	})
}

func FuzzSelection(f *testing.F) {
	f.Add("3,0-1,4-", "a,b,c")
	f.Add("-65536,-65536", "")
	f.Fuzz(func(t *testing.T, list, line string) {
		s, err := parseSelection(list)
		if err != nil {
			return
		}
		if s.appendTo(nil, bytes.Split([]byte(line), []byte(",")), ","); len(s.fields) > maxSelected+1 {
			t.Errorf("%q selects %d fields", list, len(s.fields))
		}
	})
}
