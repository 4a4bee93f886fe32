package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/record/compress"
)

func TestPartitionByAndSortByMakeASecondarySort(t *testing.T) {
	b := newStreamBox(t, "in", "a\t9\tx\nb\t-1\tx\na\t10\tx\nc\t1\tx\nb\t2.5\tx\na\t1\tx\n")
	b.wantTold(b.run(0, "-mapper cat -reducer cat -partitionBy 1 -sortBy 1,2nr -numReduceTasks 2"), "warning", 0)
	b.want("parts", strings.Join(b.Read("out/part-*"), "|"), "b\t2.5\tx\nb\t-1\tx\n|a\t10\tx\na\t9\tx\na\t1\tx\nc\t1\tx\n")
}

func TestTotalOrderSamplesTheMappersOutput(t *testing.T) {
	const rows = 50_000
	var in, want strings.Builder
	for i := range rows {
		fmt.Fprintf(&in, "row\t%d\tx\n", i*7919%rows)
		fmt.Fprintf(&want, "%d\tx\n", rows-1-i)
	}
	b := newStreamBox(t, "in", in.String())
	b.run(0, "-totalOrder -sortBy 1nr -numReduceTasks 4 -Dmapreduce.job.maps=1"+b.script("mapper", "echo reporter:counter:Mine,runs,1 >&2; cut -f2,3")).Counts("runs=1")
	b.WantOutput("out", want.String())
	for _, part := range b.Read("out/part-*") {
		if n := strings.Count(part, "\n"); n < rows/8 || n > rows/2 {
			t.Errorf("one of 4 parts has %d of %d rows", n, rows)
		}
	}
	// The sample has no match, for which grep exits with 1.
	b.run(0, "-totalOrder -numReduceTasks 2 -Dmapreduce.job.maps=1 -output rare -mapper", fmt.Sprintf("grep -w %d", 777*7919%rows))
	b.WantOutput("rare", fmt.Sprintf("row\t%d\tx\n", 777*7919%rows))
}

func TestSortOptionsWithNoEffectAreWarnedOf(t *testing.T) {
	const comparator = " -Dmapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
	for options, want := range map[string]string{
		"-Dmapreduce.partition.keycomparator.options=-n":                  "keycomparator.options has no effect without",
		"-Dmapreduce.partition.keypartitioner.options=-k1,1":              "keypartitioner.options has no effect without",
		"-Dmapreduce.partition.keycomparator.options=-k2,2n" + comparator: "field 2 has no effect.* stream.num.map.output.key.fields=2",
		"-Dmapreduce.partition.keycomparator.options=-f" + comparator:     `"-f" has no effect`,
		"-sortBy 1n -reducer NONE":                                        "no reducers, so nothing is sorted",
		"-partitionBy 1 -sortBy 2":                                        "-sortBy does not start with a field of -partitionBy",
	} {
		newStreamBox(t, "in", "a\t1\n").run(0, "-mapper cat "+options).Says("^warning: .*" + want)
	}
}

func TestAJobInAPipeline(t *testing.T) {
	const text = "b\t2\na\t1\n"
	inputs := []string{text}
	for _, suffix := range []string{".gz", ".bz2", ".zst"} {
		codec, err := compress.Of(suffix)
		if err != nil {
			t.Fatal(err)
		}
		var packed strings.Builder
		encoder := codec.NewEncoder()
		encoder.Reset(&packed)
		if _, err := io.WriteString(encoder, text); errors.Join(err, encoder.Close()) != nil {
			t.Fatal("cannot compress as", suffix)
		}
		inputs = append(inputs, packed.String())
	}
	for _, input := range inputs {
		b := newStreamBox(t, "more", "c\t3\n")
		p := b.job("-input - more -output - -mapper cat -totalOrder -numReduceTasks 2")
		p.Stdin = strings.NewReader(input)
		b.Must(p.Start())
		b.want("stdout", p.Exit(0).Out.String(), "a\t1\nb\t2\nc\t3\n")
		b.WantNone("-")
	}
}

func TestTheStandardStreamsGoByTheirPathsToo(t *testing.T) {
	b := newStreamBox(t, "in", "a\t1\n")
	file, err := os.Open(b.Path("in"))
	p := b.job("-input /dev/stdin -output /dev/stdout -mapper cat")
	p.Stdin = file
	b.Must(errors.Join(err, p.Start(), file.Close()))
	b.want("stdout", p.Exit(0).Out.String(), "a\t1\n")
}

func TestAReaderOfStdoutMayLeaveEarly(t *testing.T) {
	b := newStreamBox(t, "in", "a\n")
	reader, writer, err := os.Pipe()
	p := b.job("-output - -mapper cat")
	p.Stdout = writer
	b.Must(errors.Join(err, reader.Close(), p.Start(), writer.Close()))
	p.Exit(0)
}

func TestStdoutTakesNothingOfWhatItCannotHold(t *testing.T) {
	b := newStreamBox(t, "in", "a\nb\n")
	for options, want := range map[string]string{
		"-mapper cat -reducer cat -numReduceTasks 2 -outputformat SequenceFile":  "2 SequenceFiles, and a pipe can hold only one",
		b.script("mapper", `cat; : > "${mapreduce_task_output_dir#file:}/side"`): "such as side, which a pipe cannot hold",
	} {
		b.want("stdout", b.run(1, "-output - "+options).Says(want).Out.String(), "")
	}
}

func TestWholeFileGivesAMapperOneFileAsItIs(t *testing.T) {
	b := newStreamBox(t, "in/a", "\ufeff1\r\n\x00\r2", "in/b", "")
	b.run(0, "-inputformat WholeFile"+b.script("mapper", `cmp - "${map_input_file#file:}" && echo "${map_input_file##*/}"`))
	b.WantOutput("out", "a\t\nb\t\n")
}

func TestByKeyWritesAFolderForEachKey(t *testing.T) {
	b := newStreamBox(t, "in", "fr\t1\nde\t2\nfr\t3\n")
	b.run(0, "-mapper cat -outputformat ByKey")
	b.want("files", fmt.Sprint(b.Glob("out/*/*"), b.Read("out/*/*")), "[out/de/part-00000 out/fr/part-00000] [de\t2\n fr\t1\nfr\t3\n]")
}

func TestSideFilesAreCommitted(t *testing.T) {
	b := newStreamBox(t, "in", "a\nb\n")
	b.run(0, "-mapper cat -numReduceTasks 2"+b.script("reducer", `cd "${mapreduce_task_output_dir#file:}" && mkdir sub && cat > sub/$mapreduce_task_partition`))
	b.want("files", fmt.Sprint(b.Glob("out/sub/*"), b.Read("out/sub/*")), "[out/sub/0 out/sub/1] [a\t\n b\t\n]")
}

func TestHugeSettingsBreakNoCommand(t *testing.T) {
	conf := "<configuration><property><name>huge</name><value>" + strings.Repeat("x", 200_000) + "</value></property>"
	for i := range 30 {
		conf += fmt.Sprintf("<property><name>large%d</name><value>%s</value></property>", i, strings.Repeat("x", 100_000))
	}
	b := newStreamBox(t, "in", "a\n", "conf.xml", conf+"</configuration>")
	b.run(0, "-conf conf.xml -Dmy.small=1"+b.script("mapper", `echo "${huge-unset} $my_small ${#large0}"`)).Says("warning: .*huge.* left out")
	b.WantOutput("out", "unset 1 100000\t\n")
}

func TestTenThousandCounters(t *testing.T) {
	b := newStreamBox(t, "in/a", "a\n", "in/b", "b\n")
	p := b.run(0, b.script("mapper", `awk 'BEGIN { for (i = 0; i < 10000; i++) print "reporter:counter:g" i % 100 ",mine" i ",21" }' >&2`))
	b.want("counters", len(slices.DeleteFunc(strings.Fields(p.Err.String()), func(word string) bool {
		return !strings.HasPrefix(word, "mine") || !strings.HasSuffix(word, "=42")
	})), 10_000)
}

func TestAnyLocalFileNameWorks(t *testing.T) {
	for _, name := range []string{"a b", "a:b", "a,b", "a[1]*", "a%20b", "a#b", "a{b", `a\b`, "a\nb", "é中", "$a"} {
		b := newStreamBox(t, name, "x\t1\n")
		b.run(0, "-input", name, "-files", name, "-mapper", "cat - '"+name+"'", "-output", name+".out")
		output, err := os.ReadFile(b.Path(name + ".out/part-00000"))
		b.Must(err)
		b.want(name, string(output), "x\t1\nx\t1\n")
	}
}

func TestStreamingHelp(t *testing.T) {
	for _, line := range []string{"streaming --help", "streaming -help", "help streaming", "jar any.jar -info"} {
		b := newStreamBox(t)
		p := b.Command()
		p.Args = append(p.Args[:1], strings.Fields(line)...)
		b.Must(p.Start())
		if p.Exit(0); !strings.Contains(p.Out.String(), "-sortBy FIELDS") || p.Err.Len() > 0 {
			t.Errorf("%s: want the options on stdout alone, got %q and %q", line, &p.Out, &p.Err)
		}
	}
}
