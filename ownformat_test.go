package rackfold_test

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
)

func scanLines(file io.Reader, out *rackfold.Emitter[int64, string]) error {
	scanner := bufio.NewScanner(file)
	for offset := int64(0); scanner.Scan(); offset += int64(len(scanner.Bytes())) + 1 {
		out.Counter("test", "lines").Add(1)
		out.Emit(offset, scanner.Text())
	}
	return scanner.Err()
}

const lineSize = len("00000\n")

func fixedLine(i int) string { return fmt.Sprintf("%05d", i) }

func readFixedLines(file *io.SectionReader, start, end int64, out *rackfold.Emitter[int64, string]) error {
	const size = int64(lineSize)
	line := make([]byte, size)
	for at := (start + size - 1) / size * size; at < end; at += size {
		if _, err := file.ReadAt(line, at); err != nil {
			return err
		}
		out.Counter("test", "lines").Add(1)
		out.Emit(at, string(line[:size-1]))
	}
	return nil
}

func TestOwnFormatsUnderATotalOrder(t *testing.T) {
	const n = 30_000 // more than the sample reads of a file
	shuffled := lines(n, func(i int) string { return fixedLine(i * 7 % n) })
	for name, read := range map[string]func(*rackfold.Plan, string) rackfold.Data[int64, string]{
		"files": func(p *rackfold.Plan, path string) rackfold.Data[int64, string] {
			return rackfold.ReadFiles(p, path, scanLines)
		},
		"files.gz": func(p *rackfold.Plan, path string) rackfold.Data[int64, string] {
			return rackfold.ReadFiles(p, path, scanLines)
		},
		"splits": func(p *rackfold.Plan, path string) rackfold.Data[int64, string] {
			return rackfold.ReadSplits(p, path, readFixedLines)
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t, "files", shuffled, "splits", shuffled, "files.gz", compressed(t, "gzip", shuffled))
			result := b.run(func(p *rackfold.Plan) {
				sorted := rackfold.KeyBy(read(p, b.Path(name)), strings.Clone).Sort("sort", rackfold.Reducers(2))
				sorted.WriteFiles(b.out, func(file io.Writer, records iter.Seq2[string, string]) error {
					for key := range records {
						_, _ = fmt.Fprintln(file, key) // a failure sticks
					}
					_, err := io.WriteString(file, "end\n")
					return err
				})
			}, blockSize(50_001))
			parts := b.Read("out/part-*")
			b.want("an empty part", slices.Contains(parts, "end\n"), false)
			b.want("records", strings.Replace(strings.Join(parts, ""), "end\n", "", 1), lines(n, fixedLine)+"end\n")
			b.want("counts", []int64{result.Counter("test", "lines"), mapInput(result), result.Counter("Map-Reduce Framework", "Reduce output records")}, []int{n, n, n})
		})
	}
}

func TestOwnFormatsFail(t *testing.T) {
	whole := compressed(t, "gzip", lines(100, fixedLine))
	b := newBox(t, "cut.gz", whole[:len(whole)-4], "in", "00000\n00")
	b.fails(`cut.gz, offset \d+: the gzip data is cut off`, func(p *rackfold.Plan) {
		rackfold.ReadFiles(p, b.Path("cut.gz"), func(file io.Reader, _ *rackfold.Emitter[int64, int]) error {
			_, _ = io.ReadAll(file) // even if the reader takes no notice
			return nil
		}).WriteText(b.out)
	})
	b.fails(`read it with ReadFiles`, func(p *rackfold.Plan) { rackfold.ReadSplits(p, b.Path("cut.gz"), readFixedLines).WriteText(b.out) })
	b.fails(`/in: EOF\s+returned by \S+readFixedLines`, func(p *rackfold.Plan) { rackfold.ReadSplits(p, b.in, readFixedLines).WriteText(b.out) }, once)
}
