package rackfold_test

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
)

func TestSteps(t *testing.T) {
	type mean struct{ Sum, Count int }
	type histogram struct{ Bars [10]int }
	type by struct {
		Value string `rackfold:"desc"`
	}
	number := func(val string) int { return int(val[0] - '0') }
	type data = rackfold.Data[string, string]
	for name, c := range map[string]struct {
		build func(in data, out string)
		want  string
	}{
		"Filter and Values": {func(in data, out string) {
			in.Filter(func(key, val string) bool { return key == "a" && val != "1" }).Values().WriteText(out)
		}, "3\n3\n"},
		"KeyBy": {func(in data, out string) { rackfold.KeyBy(in, number).Fold("f", concat).WriteText(out) }, "1\t1\n2\t22\n3\t33\n9\t9\n"},
		"Aggregate, small": {func(in data, out string) {
			rackfold.Aggregate("a", in, func(m mean, val string) mean { return mean{m.Sum + number(val), m.Count + 1} },
				func(a, b mean) mean { return mean{a.Sum + b.Sum, a.Count + b.Count} }).WriteText(out)
		}, "a\t7\t3\nb\t4\t2\nc\t9\t1\n"},
		"Aggregate, large": {func(in data, out string) {
			rackfold.Aggregate("a", in, func(h histogram, val string) histogram { h.Bars[number(val)]++; return h }, func(a, b histogram) histogram {
				for i, n := range b.Bars {
					a.Bars[i] += n
				}
				return a
			}).WriteText(out)
		}, "a\t[0,1,0,2,0,0,0,0,0,0]\nb\t[0,0,2,0,0,0,0,0,0,0]\nc\t[0,0,0,0,0,0,0,0,0,1]\n"},
		"Aggregate, with pointers and in order": {func(in data, out string) {
			rackfold.Aggregate("a", in, func(all []int, val string) []int { return append(all, number(val)) },
				func(a, b []int) []int { return append(a, b...) }).WriteText(out)
		}, "a\t[3,1,3]\nb\t[2,2]\nc\t[9]\n"},
		"ReduceSorted, downward": {func(in data, out string) {
			rackfold.ReduceSorted("r", in, func(val string) by { return by{val} }, list).WriteJSON(out)
		}, `{"key":"a","value":["3","3","1"]}` + "\n" + `{"key":"b","value":["2","2"]}` + "\n" + `{"key":"c","value":["9"]}` + "\n"},
		"ReduceSorted, no key and values left unread": {func(in data, out string) {
			rackfold.ReduceSorted("r", in.Values(), number, func(_ none, vals *rackfold.Values[string], out *textPairs) error {
				least, _ := vals.Next()
				out.Emit("least", least)
				return nil
			}).WriteText(out)
		}, "least\t1\n"},
		"ReduceTask": {func(in data, out string) {
			rackfold.ReduceTask("r", in, func(groups iter.Seq2[string, *rackfold.Values[string]], out *textPairs) error {
				var seen []string
				for key, vals := range groups {
					first, _ := vals.Next()
					seen = append(seen, key+first)
				}
				out.Emit("firsts", strings.Join(seen, ","))
				return nil
			}, rackfold.Reducers(1)).WriteText(out)
		}, "firsts\ta3,b2,c9\n"},
		"Distinct":        {func(in data, out string) { rackfold.Distinct("d", in).WriteText(out) }, "a\t1\na\t3\nb\t2\nc\t9\n"},
		"Distinct values": {func(in data, out string) { rackfold.Distinct("d", in.Values()).WriteText(out) }, "1\n2\n3\n9\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, "in", "a 3\nb 2\na 1\nc 9\nb 2\na 3\n")
			b.vary(func(p *rackfold.Plan) { c.build(pairs(p, b.in), b.out) })
			b.WantOutput("out", c.want)
		})
	}
}

func TestReduceSortedKeepsAlikeKeysApart(t *testing.T) {
	type key struct {
		N    int `rackfold:"desc"`
		Name string
	}
	type value struct {
		Order string
		Row   int
	}
	words := []string{"", "\x00", "a", "a\x00", "a\x00\x01", "a\x01", "aa", "a\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	keys, values, groups := make([]key, 3000), make([]value, 3000), map[key][]value{}
	for i := range keys {
		keys[i], values[i] = key{random.IntN(3), words[random.IntN(len(words))]}, value{words[random.IntN(len(words))], i}
		groups[keys[i]] = append(groups[keys[i]], values[i])
	}
	var want []string
	for n := 2; n >= 0; n-- {
		for _, name := range words {
			group := groups[key{n, name}]
			slices.SortStableFunc(group, func(a, b value) int { return cmp.Compare(a.Order, b.Order) })
			want = append(want, fmt.Sprintf("%#v %#v", key{n, name}, group))
		}
	}
	for name, option := range map[string]rackfold.Option{
		"total order": rackfold.TotalOrder(), "partitioner": rackfold.PartitionBy(func(k key, _ value, _ int) int { return 2 - k.N }),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.run(func(p *rackfold.Plan) {
				in := rows(p, len(keys), func(i int) (key, value) { return keys[i], values[i] })
				rackfold.ReduceSorted("r", in, func(v value) string { return v.Order }, list, rackfold.Reducers(3), option).
					Write(b.out, func(dst []byte, k key, vals []value) []byte { return fmt.Appendf(dst, "%#v %#v\n", k, vals) })
			}, rackfold.Set("mapreduce.job.maps", "4"))
			b.WantOutput("out", strings.Join(want, "\n")+"\n")
			b.want("an empty part", slices.Contains(b.Read("out/part-*"), ""), false)
		})
	}
}

func TestPartitionByKeyServesEveryStep(t *testing.T) {
	b := newBox(t, "in", "1 a\n0 b\n1 c\n")
	b.run(func(p *rackfold.Plan) {
		in, byDigit := pairs(p, b.in), rackfold.PartitionByKey(func(key string, _ int) int { return int(key[0] - '0') })
		in.Fold("fold", concat, byDigit).WriteText(b.Path("fold"))
		rackfold.Aggregate("aggregate", in, concat, concat, byDigit).WriteText(b.Path("aggregate"))
		rackfold.Distinct("distinct", in, byDigit).WriteText(b.Path("distinct"))
		rackfold.Join("join", in, rows(p, 2, func(i int) (string, int) { return strconv.Itoa(i), i }), byDigit).WriteText(b.Path("join"))
	}, rackfold.Reducers(2))
	for dir, want := range map[string][]string{
		"fold": {"0\tb\n", "1\tac\n"}, "aggregate": {"0\tb\n", "1\tac\n"}, "distinct": {"0\tb\n", "1\ta\n1\tc\n"}, "join": {"0\tb\t0\n", "1\ta\t1\n1\tc\t1\n"},
	} {
		b.want(dir, b.Read(dir+"/part-*"), want)
	}
}

func TestTop(t *testing.T) {
	for name, c := range map[string]struct {
		rows, n, filler int
		score           func(i int) int
	}{
		"ties":              {2000, 50, 0, func(i int) int { return i * 7 % 100 }},
		"none":              {10, 0, 0, func(i int) int { return i }},
		"more than all":     {10, 11, 0, func(i int) int { return -i % 3 }},
		"ascending":         {5000, 3, 0, func(i int) int { return i / 2 }},
		"beyond the buffer": {3000, 1200, 5000, func(i int) int { return i * 7 % 500 }},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.run(func(p *rackfold.Plan) {
				in := rows(p, c.rows, func(i int) (int, string) { return i, strings.Repeat("x", c.filler) })
				rackfold.Top("top", in, c.n, func(i int, _ string) int { return c.score(i) }).
					Write(b.out, func(dst []byte, i int, filler string) []byte { return fmt.Appendln(dst, i, len(filler)) })
			}, append(leastMemory, rackfold.Set("mapreduce.job.maps", "2"), rackfold.Reducers(3))...)
			want := make([]int, c.rows)
			for i := range want {
				want[i] = i
			}
			slices.SortStableFunc(want, func(i, j int) int { return c.score(j) - c.score(i) })
			b.WantOutput("out", lines(min(c.n, c.rows), func(i int) string { return fmt.Sprint(want[i], c.filler) }))
			b.want("parts", len(b.Glob("out/part-*")), 1)
		})
	}
}
