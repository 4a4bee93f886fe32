package verify

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func newChecker(t *testing.T, rules Rules, texts ...string) (*Checker, error) {
	t.Helper()
	var files []string
	for _, text := range texts {
		files = append(files, filepath.Join(folder(t, text), "part-0"))
	}
	return NewChecker(rules, files...)
}

func TestQueries(t *testing.T) {
	const totals = "/a\t2\t30\t7\n/b\t1\t5\t1\n"
	wrongTotals := map[string]string{
		"status 400 counted": "/a\t3\t70\t9\n/b\t1\t5\t1\n",
		"failed page listed": totals + "/c\t0\t0\t0\n",
		"delays summed":      "/a\t2\t30\t10\n/b\t1\t5\t1\n",
		"page in two parts":  "/a\t1\t10\t7\n|/a\t1\t20\t3\n/b\t1\t5\t1\n",
	}
	for name, tc := range map[string]struct {
		rules   Rules
		inputs  []string
		correct string
		wrong   map[string]string
	}{
		"join": {
			Join, []string{"b\t1\tx\na\t2\ty\nc\t3\tz\nb\t4\tx\n", "d\tDi\nb\tBo\na\tAl\na\tAmy\n"},
			"a\t2\ty\tAl\na\t2\ty\tAmy\nb\t1\tx\tBo\nb\t4\tx\tBo\n",
			map[string]string{
				"outer":           "a\t2\ty\tAl\na\t2\ty\tAmy\nb\t1\tx\tBo\nb\t4\tx\tBo\nc\t3\tz\t\n",
				"one match a key": "a\t2\ty\tAl\nb\t1\tx\tBo\nb\t4\tx\tBo\n",
				"wrong partner":   "a\t2\ty\tBo\na\t2\ty\tAmy\nb\t1\tx\tAl\nb\t4\tx\tBo\n",
				"sides swapped":   "a\tAl\t2\ty\na\tAmy\t2\ty\nb\tBo\t1\tx\nb\tBo\t4\tx\n",
			},
		},
		"secondary sort": {
			SecondarySort, []string{"b\t5\t0\na\t20\t1\na\t10\t2\na\t20\t3\n"},
			"a\t1\t10\na\t2\t20\na\t3\t20\nb\t1\t5\n",
			map[string]string{
				"input order":       "a\t1\t20\na\t2\t10\na\t3\t20\nb\t1\t5\n",
				"ties share a rank": "a\t1\t10\na\t2\t20\na\t2\t20\nb\t1\t5\n",
				"rank runs on":      "a\t1\t10\na\t2\t20\na\t3\t20\nb\t4\t5\n",
				"URL in two parts":  "a\t1\t10\na\t2\t20\n|a\t1\t20\nb\t1\t5\n",
			},
		},
		"group by, JSON": {
			GroupByJSON, []string{`{"page":"/a","status":200,"bytes":10,"ms":7,"agent":"x, y"}
				{"page":"/b","status":200,"bytes":5,"ms":1}
				{"page":"/a","status":399,"bytes":20,"ms":3}
				{"page":"/a","status":400,"bytes":40,"ms":9}
				{"page":"/c","status":500,"bytes":1,"ms":1}`},
			totals, wrongTotals,
		},
		"group by, CSV": {
			GroupByCSV, []string{"agent,page,status,bytes,ms\n\"x, y\",/a,200,10,7\nz,/b,200,5,1\nz,/a,399,20,3\nz,/a,400,40,9\nz,/c,500,1,1\n"},
			totals, wrongTotals,
		},
	} {
		// Each output has a checker of its own, so that the input alone must judge it.
		try := func(what, output string, promises Promises, wantErr string) {
			t.Run(name+"/"+what, func(t *testing.T) {
				checker, err := newChecker(t, tc.rules, tc.inputs...)
				if err != nil {
					t.Fatal(err)
				}
				wantError(t, checker.Check("side", folder(t, output), promises), wantErr)
			})
		}
		reversed := slices.Collect(strings.Lines(tc.correct))
		slices.Reverse(reversed)
		sorted := Promises{SortedParts: true}
		try("correct", tc.correct, sorted, "")
		try("sorted in each part", strings.Join(reversed, "|"), sorted, "")
		try("unsorted", strings.Join(reversed, ""), Promises{}, "")
		try("unsorted, against a promise", strings.Join(reversed, ""), sorted, "out of order")
		try("empty", "", Promises{}, "input has")
		for what, output := range tc.wrong {
			try(what, output, Promises{}, "input has")
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for input, rules := range map[string]Rules{
		"a\tnoon\t1\n":                      SecondarySort,
		`{"page":"/a","status":`:            GroupByJSON,
		"page,status,bytes,ms\n/a,OK,1,1\n": GroupByCSV,
		"page,status,bytes,ms\n/a,200,1\n":  GroupByCSV,
	} {
		if _, err := newChecker(t, rules, input); err == nil {
			t.Errorf("accepted %q", input)
		}
	}
}
