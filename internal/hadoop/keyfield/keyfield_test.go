package keyfield

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func cutter(t *testing.T, options, separator string) *Cutter {
	t.Helper()
	ranges, _, err := Parse(options)
	if err != nil {
		t.Fatal(err)
	}
	return Spec{Ranges: ranges, Separator: []byte(separator), Drifts: true}.NewCutter()
}

func (c *Cutter) compare(a, b string) int {
	return bytes.Compare(c.AppendSortKey(nil, []byte(a)), c.AppendSortKey(nil, []byte(b)))
}

func TestOptionsAreRead(t *testing.T) {
	for options, want := range map[string]string{
		"":                  "[] []",
		"-k2.3n,4.5r":       "[{2 3 4 5 true true}] []",
		"-rn -k 1 -k2,2r":   "[{1 1 0 0 true true} {2 1 2 0 false true}] []",
		"-k0,0":             "[{1 1 0 0 false false}] []",
		"-u -k":             "[{1 1 0 0 false false}] [-u -k]",
		"-k1b":              "not of the form",
		"-k1,":              "not of the form",
		"-k 99999999999999": "not of the form",
		"-k1.0":             "starts before the key",
	} {
		ranges, ignored, err := Parse(options)
		if got := fmt.Sprint(ranges, ignored); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %s and %v, want %s", options, got, err, want)
		}
	}
}

func TestFieldListsAreRead(t *testing.T) {
	if ranges, err := ParseFields("1-3, 5nr"); fmt.Sprint(ranges) != "[{1 1 3 0 false false} {5 1 5 0 true true}]" {
		t.Errorf("got %v and %v", ranges, err)
	}
	for _, list := range []string{"", "0", "3-2", "1,", "2x", "-k1"} {
		if ranges, err := ParseFields(list); err == nil {
			t.Errorf("%q gave %v", list, ranges)
		}
	}
}

func TestHashesAreHadoops(t *testing.T) {
	for _, c := range []struct {
		options, separator, key string
		want                    int32
	}{
		{"-k1,2", ".", "a.b.c", 94741}, {"-k1,1 -k2,2", ".", "a.b.c", 3105}, {"-k9 -k1,1", ".", "a.b", 'a'},
		{"", ".", "é", 233}, {"-u", ".", "é", -61*31 - 87}, {"-k2,2", "::", "a::b::c", 'b'*31 + ':'}, {"-k2.0", ",", "a,", ','},
	} {
		if got := cutter(t, c.options, c.separator).Hash([]byte(c.key)); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestKeysAscend(t *testing.T) {
	for options, keys := range map[string][]string{
		"-k1,1n":       {"-10", "-2.5", "-2", "0", "+5", "abc", "0.5", "1e3", "2", "6", "007", "7", "7a", "7b", "12", "1" + strings.Repeat("0", 300)},
		"-k2,2":        {"z", "z,,z", "a,\x00", "a,\x00\x00", "a,\x01", "a,a", "a,\xff"},
		"-k2,2r -k1,1": {"a,ab", "a,a", "b,a", "a"},
		"-k1.4,1":      {",...", "a,...", "ab,...", "abc,...", "aaab", "aaac"},
	} {
		c := cutter(t, options, ",")
		for i := 1; i < len(keys); i++ {
			if c.compare(keys[i-1], keys[i]) >= 0 {
				t.Errorf("%s: %q is not before %q", options, keys[i-1], keys[i])
			}
		}
	}
}

func TestNumbersSortByValue(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 2)), cutter(t, "-n", ",")
	number := func() (string, *big.Rat) {
		text := fmt.Sprintf("%.*f", random.IntN(4), random.NormFloat64()*[]float64{0.01, 1, 100, 1e25}[random.IntN(4)])
		value, _ := new(big.Rat).SetString(text)
		return text, value
	}
	for range 20_000 {
		a, x := number()
		if b, y := number(); c.compare(a, b) != x.Cmp(y) {
			t.Fatalf("%s against %s gave %d", a, b, c.compare(a, b))
		}
	}
}

// FuzzRanges wants the first range that differs to decide, and r to turn its verdict around.
func FuzzRanges(f *testing.F) {
	f.Add("-k2,2nr -k1.2,3.1", ",", "ab,-1.5,c", "a\x00,07,\xff")
	f.Add("-n -k 3.0,1 -k0", "::", "a::b:::", "::::1")
	f.Fuzz(func(t *testing.T, options, separator, a, b string) {
		ranges, _, err := Parse(options)
		if err != nil || separator == "" {
			return
		}
		for _, drifts := range []bool{false, true} {
			by := func(ranges ...Range) *Cutter { return Spec{ranges, []byte(separator), drifts}.NewCutter() }
			want := 0
			for _, r := range slices.Backward(ranges) {
				order := by(r).compare(a, b)
				if r.Reverse = !r.Reverse; by(r).compare(a, b) != -order {
					t.Fatalf("%+v does not reverse", r)
				}
				if order != 0 {
					want = order
				}
			}
			used := by(ranges...)
			if got := used.compare(a, b); got != want {
				t.Fatalf("together the ranges give %d, and one by one %d", got, want)
			}
			if used.Hash([]byte(a)) != by(ranges...).Hash([]byte(a)) {
				t.Fatal("the hash depends on the key before")
			}
		}
	})
}
