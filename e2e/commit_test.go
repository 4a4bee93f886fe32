package e2e

import (
	"os"
	"testing"
)

func TestExistingOutputIsRefusedAndUntouched(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(box) // of an earlier job's output
		line   string
		want   string
	}{
		{"no flag", func(box) {}, "count in out", `output out already exists.*--overwrite`},
		{"a file was added", func(b box) { b.Write("out/notes", "mine") }, "count in out --overwrite", `did not write "notes"`},
		{"a hidden file was added", func(b box) { b.Write("out/.notes", "mine") }, "count in out --overwrite", `did not write ".notes"`},
		{"a part was edited", func(b box) { b.Write("out/part-r-00000", "mine") }, "count in out --overwrite", `"part-r-00000" has changed`},
		{"no history", func(b box) { b.Must(os.RemoveAll(b.Path("state"))) }, "count in out --overwrite", `no finished job that wrote it`},
		{"a file", func(box) {}, "count in out/part-r-00000 --overwrite", `it is not a folder`},
		{"it is the input", func(box) {}, "count out out --overwrite", `holds this job's input`},
		{"it is the input by a link", func(b box) { b.Must(os.Symlink("out/part-r-00000", b.Path("link"))) }, "count in,link out --overwrite", `holds this job's input`},
		{"the new job fails", func(b box) { b.Write("in", "reduce fail\n") }, "obey in out --overwrite", `told to fail`},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBox(t, "in", "old\n")
			b.run(0, "count in out")
			b.Write("in", "new\n")
			c.change(b)
			before := [][]string{b.Glob("out/*"), b.Read("out/*")}
			b.run(1, c.line).Says(c.want)
			b.want("out", [][]string{b.Glob("out/*"), b.Read("out/*")}, before)
		})
	}
}

func TestOverwriteReplacesOnlyOnceTheNewOutputIsWhole(t *testing.T) {
	b := newBox(t, "old", "old\n", "new", "reduce wait\n")
	b.run(0, "count old out --overwrite"+reducers(3))
	p := b.startAndWait("obey new out --overwrite")
	b.WantOutput("out", "old\t1\n")
	b.Write("go", "")
	p.Exit(0)
	b.want("files", b.Glob("out/*"), "[out/_SUCCESS out/part-r-00000]")
	b.WantOutput("out", "reduce wait\t1\n")
}

func TestAFolderThatAppearsDuringTheJobIsKept(t *testing.T) {
	b := newBox(t, "in", "reduce wait\n")
	p := b.startAndWait("obey in out")
	b.WantNone("out")
	b.Write("out/notes", "mine")
	b.Write("go", "")
	p.Exit(1).Says(`output out already exists`)
	b.want("files", b.Glob("out/*"), "[out/notes]")
}

func TestASecondJobCannotTakeTheSameOutput(t *testing.T) {
	b := newBox(t, "in", "reduce wait\n")
	first, second := b.startAndWait("obey in out"), b.Command("count", "in", "out")
	if err := second.Run(); err == nil {
		t.Error("the second job succeeded")
	}
	second.Says(`output out: .*in use by another run`)
	b.Write("go", "")
	first.Exit(0)
	b.WantOutput("out", "reduce wait\t1\n")
}
