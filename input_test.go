package rackfold_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/rackfold/rackfold"
	"github.com/rackfold/rackfold/rackfoldtest"
)

func TestOverAHundredSmallFilesArePacked(t *testing.T) {
	b := newBox(t)
	var want string
	for i := range 101 {
		b.Write(fmt.Sprintf("in/%03d", i), "\ufeffa\nb")
		want += fmt.Sprintf("%03d\t0a\n%03[1]d\t5b\n", i)
	}
	locate := func(path string) plan {
		return func(p *rackfold.Plan) {
			rackfold.Map(p.Lines(b.Path(path)), func(offset int64, line string, out *textPairs) error {
				out.Emit(filepath.Base(out.File()), fmt.Sprint(offset, line))
				return nil
			}).Keep("all")
		}
	}
	result := b.run(locate("in"))
	var got string
	b.Must(rackfold.Each(result, "all", func(file, line string) error { got += file + "\t" + line + "\n"; return nil }))
	b.want("records", got, want)
	b.want("maps", maps(result), 1)
	b.want("maps of 100 files", maps(b.run(locate("in/0*"))), 100)
	b.want("maps with a size set", maps(b.run(locate("in"), blockSize(1<<20))), 101)
}

func TestASampleReadsAboutItsShare(t *testing.T) {
	const n = 100_000
	random := rand.New(rand.NewPCG(1, 2))
	line := func(int) string { return fmt.Sprintf("%x,%d", random.Uint64(), random.IntN(1000)) }
	text := lines(n, line)
	var many []string
	for i := range 500 {
		many = append(many, fmt.Sprint("in/", i), lines(n/500, line))
	}
	asLines := func(p *rackfold.Plan, in, out string) { p.Lines(in).WriteText(out) }
	asOwn := func(p *rackfold.Plan, in, out string) { rackfold.ReadFiles(p, in, scanLines).WriteText(out) }
	for name, c := range map[string]struct {
		files []string
		build func(p *rackfold.Plan, in, out string)
	}{
		"plain":          {[]string{"in", text}, asLines},
		"gzip":           {[]string{"in/a.gz", compressed(t, "gzip", text)}, asLines},
		"zstd":           {[]string{"in/a.zst", compressed(t, "zstd", text)}, asLines},
		"small files":    {many, asLines},
		"own format":     {[]string{"in", text}, asOwn},
		"own, gzip":      {[]string{"in/a.gz", compressed(t, "gzip", text)}, asOwn},
		"own, many":      {many, asOwn},
		"generated rows": {nil, func(p *rackfold.Plan, _, out string) { p.Range(n).WriteText(out) }},
		"CSV in two steps": {[]string{"in", "name,user_id\n" + text}, func(p *rackfold.Plan, in, out string) {
			rackfold.CSV[person](p, in).Sort("first", rackfold.Reducers(2)).Sort("second").WriteText(out)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, c.files...)
			b.run(func(p *rackfold.Plan) { c.build(p, b.in, b.out) }, rackfold.Set("rackfold.sample", "0.05"))
			if got := len(rackfoldtest.Lines(t, b.out)); got < n*3/100 || got > n*7/100 {
				t.Errorf("got %d of %d records", got, n)
			}
			b.want("markers", b.Glob("out/_*"), "[out/_SAMPLE]")
		})
	}
}
