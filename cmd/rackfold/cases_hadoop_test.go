//go:build hadoop

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/hadoop"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

var (
	update = flag.Bool("update", false, "record Hadoop's answers in "+caseDir)
	only   = flag.String("only", "", "ask Hadoop only about the cases whose names match this pattern")
	seed   = flag.Uint64("seed", 1, "of the random cases")
)

func TestStreamingAgreesWithHadoop(t *testing.T) {
	files, randomFile := readCases(t), caseDir+"/random.txt"
	wanted := regexp.MustCompile(*only).MatchString
	if wanted("random") {
		files[randomFile] = parseCases(t, randomCases(*seed))
	}
	var asked []*streamingCase
	for _, cases := range files {
		asked = append(asked, cases[1:]...)
	}
	asked = slices.DeleteFunc(asked, func(c *streamingCase) bool { return !wanted(c.name) })
	if !t.Run("Hadoop", func(t *testing.T) { askHadoop(t, asked) }) {
		return
	}
	for path, cases := range files {
		var texts []string
		for _, c := range cases {
			texts = append(texts, c.text+c.answer)
		}
		if *update {
			sandbox.New(t).Must(os.WriteFile(path, []byte(strings.Join(texts, "\n")), 0o666))
		}
	}
	for _, c := range asked {
		t.Run(c.name, c.check)
	}
}

var stackFrame = regexp.MustCompile(`\n\t.*`)

// askHadoop replaces the cases' answers.
func askHadoop(t *testing.T, cases []*streamingCase) {
	jobs := sandbox.New(t)
	if strings.ContainsAny(jobs.Dir, " %") {
		t.Fatalf("Hadoop's local runner fails in %q: set TMPDIR to a path with no space or %%", jobs.Dir)
	}
	driver, err := filepath.Abs("testdata/RunJobs.java")
	jobs.Must(err)
	boxes, args := map[*streamingCase]*sandbox.Box{}, []string{t.TempDir()}
	for _, c := range cases {
		boxes[c] = c.box(t)
		lines := c.fields["hadoop"]
		if lines == nil {
			lines = c.fields["run"]
		}
		for i, line := range lines {
			name := fmt.Sprint(c.name, len(lines)-1-i)
			jobs.Write(name, strings.Join(words(boxes[c], c.sweep()[0], line), "\x00"))
			args = append(args, boxes[c].Dir, jobs.Path(name))
		}
	}
	t.Setenv("LC_ALL", "C.UTF-8")
	t.Chdir(t.TempDir())
	jobs.Must(hadoop.RunProgram(t.Context(), driver, args...))
	for c, b := range boxes {
		first, counters, _ := strings.Cut(jobs.Read(c.name + "0.result")[0], "\n")
		status, err := strconv.Atoi(first)
		jobs.Must(err)
		if status != 0 { // to see that it fails for the reason meant
			t.Logf("%s: %.400s", c.name, stackFrame.ReplaceAllString(counters, ""))
		}
		answer := c.observe(b, status, counters)
		if c.answer != "" && answer != c.answer && !*update {
			t.Errorf("%s: Hadoop now answers\n%sbut the record is\n%s", c.name, answer, c.answer)
		}
		c.answer = answer
	}
}

// randomCases sort and partition by random -k options. Hadoop's order is consistent only if no field is
// missing and numbers are well formed, and is decided only if no two keys tie.
func randomCases(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := "# Made by randomCases; do not edit.\n"
	for i := range 24 {
		separator := []string{"\t", ",", " ", "::", "§", "<=>"}[i%6]
		var input string
		for line := range 16 {
			input += strings.Join([]string{
				pick("-", "", "") + pick("1", "2", "10", "33", "100") + pick("", "", ".5", ".25"), pick("-7", "0", "9", "12", "120", "9.5"),
				pick("ab", "abc", "b", "Ba", "é", "中文", "", "10"), pick("xy", "xyz", "yx", "Z9", "ñu"), fmt.Sprint("the-tail-", line),
			}, separator) + pick(";", ";v", ";v;w") + "\n"
		}
		position := func(field int) string { return fmt.Sprint(field, pick("", "", ".1", ".2")) }
		var sortBy, partitionBy []string
		for range 1 + random.IntN(3) {
			if first := 1 + random.IntN(4); first <= 2 && random.IntN(3) > 0 {
				sortBy = append(sortBy, fmt.Sprintf("-k%d%s,%[1]d%[3]s", first, pick("", "r"), pick("n", "nr")))
			} else {
				sortBy = append(sortBy, "-k"+pick("", " ")+position(first)+pick("", fmt.Sprint(",", first), ","+position(first+1))+pick("", "r"))
			}
		}
		for range 1 + random.IntN(2) {
			partitionBy = append(partitionBy, "-k"+position(1+random.IntN(6))+pick("", ","+position(1+random.IntN(6))))
		}
		text += fmt.Sprintf("case random-%02d\nfile in/a %q\nrun -D 'stream.map.output.field.separator=;' -D 'mapreduce.map.output.key.field.separator=%s' "+
			`$COMPARE -D "$SORT=%s%s -k1r" -D "$PARTITION=%s" $BYFIELDS $JOB -mapper cat -numReduceTasks %d`+"\n",
			i, input, separator, pick("", "", "-r "), strings.Join(sortBy, " "), strings.Join(partitionBy, " "), 2+random.IntN(2))
	}
	return text
}
