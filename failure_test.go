package rackfold_test

import (
	"errors"
	"io"
	"iter"
	"strings"
	"testing"

	"github.com/rackfold/rackfold"
)

func passNumbers[K any](key K, text string, out *rackfold.Emitter[K, string]) error {
	if strings.Trim(text, "0123456789") != "" {
		return out.BadRecord(errors.New("no number"))
	}
	out.Emit(key, text)
	return nil
}

func (b box) badRecords(dir string) string {
	return strings.ReplaceAll(strings.Join(b.Read(dir+"/_BAD_RECORDS.jsonl"), ""), b.Dir+"/", "")
}

func TestTheLimitOnBadRecordsHoldsAcrossTasks(t *testing.T) {
	b := newBox(t, "in/a", "1\n<x>\n", "in/b", "\xff\n2\n333333\n", "in/c", "3\ny\n")
	build := func(p *rackfold.Plan) { rackfold.Map(p.Lines(b.in), passNumbers).Values().Sort("s").WriteText(b.out) }
	b.fails("/in/b, offset 0: bad record: no number\\s+text: \"\\\\xff\"\\s+to skip up to N .*-D rackfold.bad.records.max=N", build,
		rackfold.Set("yarn.nodemanager.resource.cpu-vcores", "1"))
	b.fails(`offset \d: bad record: no number.*more bad records than the 2`, build, allowBad(2))
	b.WantNone("out")
	for range 2 { // the second replaces an output that holds the file
		b.want("count", b.run(build, allowBad(3)).Counter("Rackfold", "Bad records"), 3)
	}
	b.WantOutput("out", "1\n2\n333333\n3\n")
	b.want("file", b.badRecords("out"), `{"file":"in/a","offset":2,"error":"no number","text":"<x>"}
{"file":"in/b","offset":0,"error":"no number","base64":"/w=="}
{"file":"in/c","offset":2,"error":"no number","text":"y"}
`)
}

func TestBadRecordsOfEarlierStepsReachTheOutputOnce(t *testing.T) {
	b := newBox(t, "in", "1\nx\n")
	b.run(func(p *rackfold.Plan) {
		in := rackfold.Map(p.Lines(b.in), passNumbers)
		marked := in.Fold("left", concat, rackfold.TotalOrder(), rackfold.Reducers(2))
		joined := rackfold.Join("join", marked, in.Fold("right", concat))
		rackfold.Map(joined, func(_ int64, _ rackfold.Pair[string, string], out *textPairs) error {
			return out.BadRecord(errors.New("late"))
		}).Sort("last").WriteText(b.out)
		rackfold.Join("self", in, in).WriteText(b.Path("self"))
		numbers := rackfold.JSONLines[int](p, b.in)
		rackfold.Join("self", numbers, numbers).Keep("with a reader's bad record")
		p.Lines(b.in).WriteText(b.Path("clean"))
	}, allowBad(1))
	const first = `{"file":"in","offset":2,"error":"no number","text":"x"}` + "\n"
	b.want("file", b.badRecords("out"), first+`{"key":"0","error":"late"}`+"\n")
	b.want("file of a job that reads its input twice", b.badRecords("self"), first)
	b.WantNone("clean/_BAD*")
}

func TestFailuresAreToldOnceWithTheirPlace(t *testing.T) {
	type data = rackfold.Data[int64, string]
	const inFile, atKey = `/in, offset 2: `, `key 2: `
	eachRecord := func(records iter.Seq2[int64, string], act func(string) error) error {
		for _, line := range records {
			if err := act(line); err != nil {
				return err
			}
		}
		return nil
	}
	mapped := func(in data, act func(string) error) data {
		return rackfold.Map(in, func(_ int64, line string, _ *rackfold.Emitter[int64, string]) error { return act(line) })
	}
	for name, c := range map[string]struct {
		place string
		build func(in data, out string, act func(string) error)
	}{
		"Map": {inFile, func(in data, out string, act func(string) error) { mapped(in, act).WriteText(out) }},
		"MapTask": {inFile, func(in data, out string, act func(string) error) {
			rackfold.MapTask(in, func(records iter.Seq2[int64, string], _ *textPairs) error { return eachRecord(records, act) }).WriteText(out)
		}},
		"WriteFiles": {inFile, func(in data, out string, act func(string) error) {
			in.WriteFiles(out, func(_ io.Writer, records iter.Seq2[int64, string]) error { return eachRecord(records, act) })
		}},
		"a later job": {atKey, func(in data, out string, act func(string) error) {
			mapped(in.Sort("first"), act).Sort("second").WriteText(out)
		}},
		"ReduceTask": {atKey, func(in data, out string, act func(string) error) {
			rackfold.ReduceTask("r", in, func(groups iter.Seq2[int64, *rackfold.Values[string]], _ *textPairs) error {
				for _, vals := range groups {
					if line, _ := vals.Next(); line == "b" {
						return act(line)
					}
				}
				return nil
			}).WriteText(out)
		}},
	} {
		for told, fault := range map[string]func() error{
			`boom\s+returned by`: func() error { return errors.New("boom") },
			`panic: boom`:        func() error { panic("boom") },
		} {
			t.Run(name+" "+told[:4], func(t *testing.T) {
				b := newBox(t, "in", "a\nb\nc\n")
				_, message := b.fails(c.place+told+`\s+\S+rackfold_test\.\S+\s+\S+/failure_test.go:\d+`, func(p *rackfold.Plan) {
					c.build(p.Lines(b.in), b.out, func(line string) error {
						if line == "b" {
							return fault()
						}
						return nil
					})
				})
				b.want("times told", strings.Count(message, ": boom"), 1)
				b.want("our own frames", strings.Count(message, ".go:")-strings.Count(message, "_test.go:"), 0)
				b.WantNone("out")
			})
		}
	}
}

func TestASecondLoopOverAKeysValuesFails(t *testing.T) {
	b := newBox(t, "in", "a 1\na 2\nb 3\n")
	loops := func(firstStops bool) plan {
		return func(p *rackfold.Plan) {
			rackfold.Reduce("r", pairs(p, b.in), func(key string, vals *rackfold.Values[string], out *textPairs) error {
				for range vals.All() {
					if firstStops {
						break
					}
				}
				for val := range vals.All() {
					out.Emit(key, val)
				}
				return nil
			}).WriteText(b.out)
		}
	}
	b.fails(`can be read only once(?s).*failure_test.go`, loops(false))
	b.run(loops(true))
	b.WantOutput("out", "a\t2\n")
}
