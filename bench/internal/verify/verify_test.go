package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// folder writes one part for each piece of text between bars, beside files that must be ignored.
func folder(t *testing.T, text string) string {
	t.Helper()
	files := map[string]string{"_SUCCESS": "junk", ".part-0.crc": "junk"}
	for i, part := range strings.Split(text, "|") {
		files[fmt.Sprint("part-", i)] = part
	}
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// wantError takes an empty text to mean no error.
func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || !strings.Contains(fmt.Sprint(err), text) {
		t.Errorf("got error %v, want %q", err, text)
	}
}

func TestCheck(t *testing.T) {
	type job struct {
		rules          Rules
		input, correct string
	}
	rowA, rowB := strings.Repeat("a\n", 50), strings.Repeat("b\n", 50)
	sort := job{TextSort, "b\t2\nc\nb\t1\na\t0\n", "a\t0\nb\t2\nb\t1\nc\n"}
	tera := job{TeraSort, rowB + rowA, rowA + rowB}
	count := job{WordCount, "b a\nb\n", "a\t1\nb\t2\n"}
	shuffle := job{Shuffle, sort.input, sort.correct}
	numeric := job{NumericShuffle, "a\t9\tx\nb\t11\tx\na\t10\tx\n", "a\t10\tx\na\t9\tx\nb\t11\tx\n"}

	for name, tc := range map[string]struct {
		job
		output  string
		stable  bool
		wantErr string
	}{
		"other parts":         {sort, "a\t0\n||b\t2\nb\t1\nc\n", true, ""},
		"missing":             {sort, "a\t0\nb\t2\nc\n", false, "input has"},
		"doubled":             {sort, "a\t0\nb\t2\nb\t1\nc\nc\n", false, "input has"},
		"doubled and missing": {sort, "a\t0\nb\t2\nb\t2\nc\n", false, "input has"},
		"altered":             {sort, "a\t9\nb\t2\nb\t1\nc\n", false, "input has"},
		"no last newline":     {sort, "a\t0\nb\t2\nb\t1\nc", false, "cut short"},
		"misordered":          {sort, "b\t2\na\t0\nb\t1\nc\n", false, "out of order"},
		"misordered parts":    {sort, "c\n|a\t0\nb\t2\nb\t1\n", false, "out of order"},
		"ties, unstable side": {sort, "a\t0\nb\t1\nb\t2\nc\n", false, ""},
		"ties, stable side":   {sort, "a\t0\nb\t1\nb\t2\nc\n", true, "equal keys"},
		"misordered rows":     {tera, rowB + "|" + rowA, false, "out of order"},
		"short row":           {tera, rowA + rowB[1:], false, "cut short"},
		"hashed counts":       {count, "b\t2\n|a\t1\n", true, ""},
		"misordered counts":   {count, "b\t2\na\t1\n", true, "out of order"},
		"swapped counts":      {count, "a\t2\nb\t1\n", true, "input has"},
		"word in two parts":   {count, "a\t1\nb\t1\n|b\t1\n", true, "first wrote"},
		"hashed lines":        {shuffle, "c\n|a\t0\nb\t1\nb\t2\n", true, ""},
		"unshuffled lines":    {shuffle, shuffle.input, true, "out of order"},
		"lost line":           {shuffle, "c\n|a\t0\nb\t1\n", true, "input has"},
		"hashed numbers":      {numeric, "b\t11\tx\n|a\t10\tx\na\t9\tx\n", true, ""},
		"numbers as text":     {numeric, "a\t9\tx\na\t10\tx\nb\t11\tx\n", true, "rises"},
		"numbers before keys": {numeric, "b\t11\tx\na\t10\tx\na\t9\tx\n", true, "out of order"},
		"key in two parts":    {numeric, "a\t10\tx\n|a\t9\tx\nb\t11\tx\n", true, "more than one part"},
		"lost number":         {numeric, "a\t10\tx\nb\t11\tx\n", true, "input has"},
		"no count":            {count, "a\nb\t2\n", true, "word<TAB>count"},
	} {
		t.Run(name, func(t *testing.T) {
			checker, err := NewChecker(tc.rules, folder(t, tc.input))
			if err != nil {
				t.Fatal(err)
			}
			if err := checker.Check("first", folder(t, tc.correct), Promises{Stable: true}); err != nil {
				t.Fatal(err)
			}
			wantError(t, checker.Check("second", folder(t, tc.output), Promises{Stable: tc.stable}), tc.wantErr)
		})
	}
}
