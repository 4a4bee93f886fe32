package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"
)

func TestSplitPlanIsInTheEventLog(t *testing.T) {
	// The sizes are those of Hadoop's textbook cases, with KiB for MiB.
	const maxSize, minSize = " -Dmapreduce.input.fileinputformat.split.maxsize=", " -Dmapred.min.split.size="
	for _, c := range []struct{ name, args, want string }{
		{"two files", "320,10", "[320:0+128 320:128+128 320:256+64 10:0+10]"},
		{"within the slop", "129", "[129:0+129]"},
		{"past the slop", "141", "[141:0+128 141:128+13]"},
		{"maxsize", "129" + maxSize + "65536", "[129:64+65 129:0+64]"},
		{"minsize beats the others", "320" + maxSize + "65536" + minSize + "204800", "[320:0+200 320:200+120]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBox(t)
			for _, kib := range []int{10, 129, 141, 320} {
				b.Write(fmt.Sprint(kib), strings.Repeat(strings.Repeat("x", 1023)+"\n", kib))
			}
			p := b.run(0, "count "+c.args+" out"+blockSize(128<<10))
			var splits []string
			var kib int64
			for _, s := range b.events("job_submitted")[0].Plan.Splits {
				splits = append(splits, fmt.Sprintf("%s:%d+%d", path.Base(s.File), s.Start>>10, s.Length>>10))
				kib += s.Length >> 10
			}
			b.want("splits", splits, c.want)
			p.Counts(fmt.Sprint("Launched map tasks=", len(splits)), fmt.Sprint("Map input records=", kib))
		})
	}
}

func TestWhichFilesAreRead(t *testing.T) {
	const prefix = " -Dmapreduce.input.fileinputformat.input.dir."
	for _, c := range []struct{ args, files, refusal string }{
		{args: "flat", files: "a.txt b.log c.txt"},
		{args: "flat/*", files: "a.txt b.log c.txt"},
		{args: "flat/?.txt", files: "a.txt c.txt"},
		{args: "flat/[^a]*", files: "b.log c.txt"},
		{args: "flat/{a,b}.*,tree/top", files: "a.txt b.log top"},
		{args: "flat/c.txt,flat/a.txt", files: "c.txt a.txt"},
		{args: "tr*/s*", files: "deep"},
		{args: "tree" + prefix + "recursive=true", files: "deep top"},
		{args: "tree" + prefix + "nonrecursive.ignore.subdirs=true", files: "top"},
		{args: "tree", refusal: `tree/sub is a folder inside an input folder.*recursive=true`},
		{args: "flat,nowhere", refusal: `input nowhere does not exist`},
		{args: "flat/*.csv", refusal: `input flat/\*.csv matches no files`},
		{args: "flat/_hidden", refusal: `is hidden`},
	} {
		t.Run("", func(t *testing.T) {
			b := newBox(t)
			for name := range strings.FieldsSeq("flat/c.txt flat/a.txt flat/b.log flat/_hidden flat/.hidden flat/_logs/x tree/top tree/sub/deep tree/sub/_x") {
				b.Write(name, "x\n")
			}
			if c.refusal != "" {
				b.run(1, "locate "+c.args+" out").Says(c.refusal)
				b.WantNone("out", "state")
				return
			}
			b.run(0, "locate "+c.args+" out")
			b.WantOutput("out", strings.ReplaceAll(c.files+" ", " ", ":0:x\n"))
		})
	}
}

func TestOddNames(t *testing.T) {
	for _, name := range []string{"a b", "100%25", "a,b", "[x]*{y}", "a:b", "a#b?", "中文", "\xd6\xd0", "new\nline", `back\slash`, strings.Repeat("n", 255)} {
		t.Run("", func(t *testing.T) {
			b := newBox(t)
			if err := os.Mkdir(b.Path(name), 0o700); err != nil {
				t.Skipf("this file system refuses the name: %v", err)
			}
			in, out := name+"/"+name, name+"/out/"+name
			b.Write(in, "x\n")
			// The second run must find the first in the history.
			b.Run(0, "locate", in, out)
			b.Run(0, "locate", in, out, "--overwrite")
			got, err := os.ReadFile(b.Path(out + "/part-r-00000"))
			b.Must(err)
			b.want("output", string(got), name+":0:x\n")
		})
	}
}

func TestLinesAreReadOnceWhereverSplitsFall(t *testing.T) {
	const delimiter = " -Dtextinputformat.record.delimiter="
	for _, c := range []struct{ name, in, options, want string }{
		{"endings", "\ufeffa\r\nb\rc\n\r\nlast", "", "0:a 6:b 8:c 10: 12:last"},
		{"raw bytes", "\xd6\xd0\x00\xff\n\x00\n", "", "0:\xd6\xd0\x00\xff 5:\x00"},
		{"a delimiter that overlaps itself", "xababay\rabaz", delimiter + "aba", "0:x 4:bay\r 11:z"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBox(t, "in", c.in)
			for _, size := range []int{1, 2, 5, 100} {
				out := fmt.Sprint("out", size)
				b.run(0, "locate in "+out+blockSize(size)+c.options)
				b.WantOutput(out, "in:"+strings.ReplaceAll(c.want, " ", "\nin:")+"\n")
			}
		})
	}
}

func TestEmptyInputGivesEmptyOutput(t *testing.T) {
	b := newBox(t, "file", "", "folder/_SUCCESS", "")
	for i, line := range []string{"count file", "count folder", "copy file", "copy folder", "sort file" + reducers(2), "sort folder" + reducers(2)} {
		b.run(0, fmt.Sprint(line, " out", i))
		b.WantOutput(fmt.Sprint("out", i), "")
	}
}

func TestCompressedInputAndOutput(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte("b\na\n"))
	b := newBox(t)
	b.Must(err)
	b.Must(w.Close())
	b.Write("in.gz", packed.String())
	b.run(0, "sort in.gz packed -Dmapred.output.compress=true -Dmapred.output.compression.codec=zstd"+blockSize(5)).Counts("Launched map tasks=1")
	b.run(0, "copy packed/*.zst out")
	b.WantOutput("out", "a\nb\n")
}

func TestLinesLargerThanTheRing(t *testing.T) {
	long := strings.Repeat("x", 3<<20)
	b := newBox(t, "in", "z\nm\t"+long+"\n"+long+"\na\n")
	b.run(0, "sort in sorted"+tinyRing+reducers(2))
	b.WantOutput("sorted", "a\nm\t"+long+"\n"+long+"\nz\n")
	b.run(0, "count in counted"+tinyRing+overHTTP+least)
	b.WantOutput("counted", "a\t1\nm\t1\n"+long+"\t2\nz\t1\n")
}

func TestALineTooLargeForMemoryIsRefusedAtOnce(t *testing.T) {
	b := newBox(t, "in", "short\n")
	b.Must(os.Truncate(b.Path("in"), 70<<20))
	b.run(1, "count in out"+least+blockSize(128<<20)).Says(`/in, offset 6: .*memory\.mb`)
	b.want("attempts", len(b.events("attempt_started")), 1)
	b.WantNone("out")
}

func TestTheLongestLinesAllowedFitInMemory(t *testing.T) {
	b := newBox(t, "in", "")
	b.Must(os.Truncate(b.Path("in"), 70<<20))
	_, refusal, _ := strings.Cut(b.run(1, "sort in out"+least).Err.String(), "the limit of ")
	var limit int
	_, err := fmt.Sscan(refusal, &limit)
	b.Must(err)
	b.Write("in", lines(10, func(i int) string { return strings.Repeat(fmt.Sprint(i*7%10), limit-100) }))
	b.run(0, "sort in out"+least).
		Counts("Reduce output records=10", "Peak Map Physical memory (bytes)<67108864", "Peak Reduce Physical memory (bytes)<67108864")
}
