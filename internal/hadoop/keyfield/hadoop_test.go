//go:build hadoop

package keyfield

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/hadoop"
	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

var seed = flag.Uint64("seed", 1, "of the random options and keys")

// Whole jobs are too slow to meet the corners, so this asks Hadoop's two classes directly.
func TestRandomOptionsAgreeWithHadoop(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	some := func(least, most int, separator string, item func() string) string {
		items := make([]string, least+random.IntN(most-least+1))
		for i := range items {
			items[i] = item()
		}
		return strings.Join(items, separator)
	}
	var questions, ours []string
	for i := range 30_000 {
		separator := pick("\t", ",", " ", "::", "§", "<=>")
		field := func() string {
			return pick("", "a", "ab", "b", "10", "é", "中文", ":", "\x00", "\xff", "\xe2\x82", "\xed\xa0\x80")
		}
		position := func() string {
			if random.IntN(3) == 0 { // not 1.0, which we refuse
				return pick("0.1", "1.1", "1.2", "1.4", "2.0", "2.1", "2.2", "2.4", "3.0", "3.2")
			}
			return pick("0", "1", "1", "2", "2", "3", "5")
		}
		options := some(0, 3, " ", func() string {
			if random.IntN(8) == 0 {
				return pick("-r", "-r", "-u", "-k", "-k1,", "-k1b", "-k,2", "-k1.r", "-k1,2,3")
			}
			return pick("-k", "-k ") + position() + pick("", "r") + pick("", ","+position()+pick("", "r"))
		})
		if i%3 == 0 { // Hadoop's numeric order is consistent only for whole fields that are numbers
			separator, options = pick("\t", ","), pick("-k1,1n", "-k2,2nr -k1,1n", "-n -k1,1 -k2,2r", "-nr -k2,2", "-k1n,1r -k2,2n")
			// To Hadoop 07 = 7.0 = 7, and yet 07 < 7.
			padding, point, _ := strings.Cut(pick("0;", "00;", ";.0"), ";")
			field = func() string {
				return pick("", "", "-") + pick("", padding) + pick("0", "1", "7", "10", "17", "71", "100") + pick("", "", point, ".5", ".50", ".05")
			}
		}
		a, b := some(2, 4, separator, field), some(2, 4, separator, field)
		questions, ours = append(questions, fmt.Sprintf("%s;%s;%x;%x\n", options, separator, a, b)), append(ours, answer(options, separator, []byte(a), []byte(b)))
	}
	box := sandbox.New(t, "questions", strings.Join(questions, ""))
	box.Must(hadoop.RunProgram(t.Context(), "testdata/Judge.java", box.Path("questions"), box.Path("answers")))
	theirs := strings.Split(box.Read("answers")[0], "\n")
	for i, got := range ours {
		if partition, unordered := strings.CutSuffix(theirs[i], " any"); got != theirs[i] && (!unordered || !strings.HasPrefix(got, partition+" ")) {
			t.Errorf("%q: we answer %s, and Hadoop %s", questions[i], got, theirs[i])
		}
	}
}

func answer(options, separator string, a, b []byte) string {
	ranges, _, err := Parse(options)
	if err != nil {
		return "refused"
	}
	c := Spec{Ranges: ranges, Separator: []byte(separator), Drifts: true}.NewCutter()
	partition := c.Hash(a) & (1<<30 - 1)
	if ranges != nil {
		a, b = c.AppendSortKey(nil, a), c.AppendSortKey(nil, b)
	}
	return fmt.Sprint(partition, bytes.Compare(a, b))
}
