package rackfold_test

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
)

func TestKeyValueLines(t *testing.T) {
	b := newBox(t, "in", "a\t1\t2\nb\n\tc\n")
	b.run(func(p *rackfold.Plan) { p.KeyValueLines(b.in).WriteCSV(b.out) })
	b.WantOutput("out", "key,value\na,1\t2\nb,\n,c\n")
}

func TestNLinesGivesEachTaskItsLines(t *testing.T) {
	b := newBox(t, "in", "a\nbb\nccc\nd\nee")
	b.run(func(p *rackfold.Plan) {
		rackfold.MapTask(p.NLines(b.in, 2), func(lines iter.Seq2[int64, string], out *rackfold.Emitter[string, none]) error {
			joined := ""
			for _, line := range lines {
				joined += line
			}
			out.Emit(joined, none{})
			return nil
		}).Sort("sort").WriteText(b.out)
	})
	b.WantOutput("out", "abb\ncccd\nee\n")
}

func TestWholeFiles(t *testing.T) {
	b := newBox(t, "in/a", "1\r\n2", "in/b.gz", compressed(t, "gzip", "3\n"), "in/c", "", "big", strings.Repeat("x", 9<<20))
	result := b.run(func(p *rackfold.Plan) { p.WholeFiles(b.in).Keep("files") }, rackfold.Set("rackfold.input.pack", "true"))
	var got []string
	b.Must(rackfold.Each(result, "files", func(path string, content []byte) error {
		got = append(got, fmt.Sprintf("%s=%q", filepath.Base(path), content))
		return nil
	}))
	b.want("files", got, `[a="1\r\n2" b.gz="3\n" c=""]`)
	b.want("maps", maps(result), 1)
	b.fails(`big, offset 0: as one record, the file is over the limit`, func(p *rackfold.Plan) { p.WholeFiles(b.Path("big")).Discard() }, leastMemory...)
}

func TestByKey(t *testing.T) {
	b := newBox(t, "in", "b 1\n../a 2\n_c 3\nb 4\n 5\n")
	for range 2 { // the second replaces the first
		b.run(func(p *rackfold.Plan) { pairs(p, b.in).WriteCSV(b.out, rackfold.ByKey()) })
	}
	b.want("files", b.Glob("out/*/*"), "[out/%/part-m-00000 out/%2E.%2Fa/part-m-00000 out/%5Fc/part-m-00000 out/b/part-m-00000]")
	b.want("b", b.Read("out/b/*"), "[key,value\nb,1\nb,4\n]")
	b.fails(`ByKey is an option only of`, func(p *rackfold.Plan) { pairs(p, b.in).Fold("fold", concat, rackfold.ByKey()).Discard() })
}

func TestByKeyRefusesToMakeAFileForEachRecord(t *testing.T) {
	b := newBox(t, "in", lines(5000, func(i int) string { return fmt.Sprint(i%100, " x") }))
	b.fails(`over 64 keys come mixed; sort by that key`, func(p *rackfold.Plan) { pairs(p, b.in).WriteText(b.out, rackfold.ByKey()) })
	b.run(func(p *rackfold.Plan) { pairs(p, b.in).Sort("sort").WriteText(b.out, rackfold.ByKey()) })
	b.want("files", len(b.Glob("out/*/part-*")), 100)
}

func TestAMapperThatFeedsANamedOutputMustRun(t *testing.T) {
	b := newBox(t, "in", "a 1\n")
	build := func(discard bool) plan {
		return func(p *rackfold.Plan) {
			named := rackfold.NamedOutput[string, string](p, "n")
			named.WriteText(b.out)
			pairs(p, b.in).Keep("other")
			if fed := copyTo(named, pairs(p, b.in)); discard {
				fed.Discard()
			}
		}
	}
	b.fails(`_test.go:\d+: this result is never used.*Discard`, build(false))
	b.run(build(true))
	b.WantOutput("out", "a\t1\n")
}
