package shuffle

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/merge"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/testenv/records"
)

var secret = []byte("the job's secret")

// fixture is some maps' outputs. The reducer under test has partition 1.
type fixture struct {
	remake  func(*LostError) []MapOutput
	root    string
	outputs []MapOutput
	want    []records.Pair
}

func newFixture(t *testing.T, random *rand.Rand, maps int) *fixture {
	f := &fixture{root: t.TempDir()}
	all := records.Random(random, max(maps*100, 200))
	for order := range maps {
		pairs := all[order*100:][:100-100*(random.IntN(8)/7)*min(order, 1)] // now and then, none
		f.want = append(f.want, pairs...)
		attempt := ids.Attempt{Task: ids.Task{Job: ids.Job{Started: 1, Number: 1}, Kind: ids.Map, Number: maps - order}}
		path := OutputPath(f.root, attempt)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		file, writeErr := run.WriteFile(path, run.Uncompressed, 2, func(p int, w *run.Writer) error {
			return w.Copy(records.Source([][]records.Pair{{{Key: "another's"}}, records.Sorted(pairs)}[p]), nil, &run.Tally{})
		})
		if _, indexErr := WriteIndex(file); errors.Join(err, writeErr, indexErr) != nil {
			t.Fatal(err, writeErr, indexErr)
		}
		f.outputs = append(f.outputs, MapOutput{Attempt: attempt, Order: order, Root: f.root, Size: file.Size(), LargestBlock: file.LargestBlock})
	}
	f.want = records.Sorted(f.want)
	return f
}

func (f *fixture) handler() http.Handler { return Handler{[]string{f.root + "/other", f.root}, secret} }

func (f *fixture) serve(t *testing.T, handler http.Handler) {
	address, stop, err := Serve("127.0.0.1", handler)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	for i := range f.outputs {
		f.outputs[i].Address = address
	}
}

func (f *fixture) size() (size int64) {
	for _, output := range f.outputs {
		size += output.Size
	}
	return size
}

// gather announces the outputs in the order that they stand in, a few at a time.
func (f *fixture) gather(t *testing.T, change func(*Options)) ([]records.Pair, counters.Set, error) {
	const plenty = 1 << 30
	options := Options{
		Partition: 1, Maps: len(f.outputs), Dir: t.TempDir(), Secret: secret, Fetchers: 3, ConnectTimeout: time.Minute, ReadTimeout: time.Minute,
		Budget: plenty, SegmentLimit: plenty, MergeAt: plenty, Keep: plenty, Merge: merge.Limits{FanIn: 100, Memory: plenty}, OnProgress: func(float64) {},
	}
	announced := make(chan []MapOutput, len(f.outputs)+1)
	for batch := range slices.Chunk(f.outputs, 7) {
		announced <- batch
	}
	options.OnLost = func(lost *LostError, _ counters.Set) { announced <- f.remake(lost) }
	change(&options)
	s := New(options)
	stream, err := s.Run(t.Context(), func(ctx context.Context) ([]MapOutput, error) {
		select {
		case next := <-announced:
			return next, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
	counts, tally := s.Counts()
	counts.Add(counters.CombineInputRecords, tally.CombineIn)
	if err != nil {
		return nil, counts, err
	}
	defer stream.Close()
	if s.reserved != s.held {
		t.Errorf("%d bytes are reserved, but %d held", s.reserved, s.held)
	}
	return records.Drain(t, stream.Source), counts, nil
}

func TestEachKindOfMerge(t *testing.T) {
	f := newFixture(t, rand.New(rand.NewPCG(1, 1)), 30)
	f.serve(t, f.handler())
	for name, c := range map[string]struct {
		change      func(*Options)
		some, never counters.Key
	}{
		"none":             {func(*Options) {}, counters.SegmentsToMemory, counters.MemoryToMemoryMerges},
		"memory to memory": {func(o *Options) { o.MemoryFanIn = 3 }, counters.MemoryToMemoryMerges, counters.MemoryToDiskMerges},
		"memory to disk":   {func(o *Options) { o.Budget, o.MergeAt = f.size()/3, f.size()/5 }, counters.MemoryToDiskMerges, counters.DiskToDiskMerges},
		"nothing kept":     {func(o *Options) { o.Keep = 0 }, counters.MemoryToDiskMerges, counters.SegmentsToDisk},
		"disk to disk":     {func(o *Options) { o.SegmentLimit, o.Merge.FanIn = 0, 3 }, counters.DiskToDiskMerges, counters.MemoryToDiskMerges},
	} {
		t.Run(name, func(t *testing.T) {
			got, counts, err := f.gather(t, c.change)
			if err != nil || counts.Get(c.some) == 0 || counts.Get(c.never) != 0 || counts.Get(counters.ShuffledMaps) != 30 {
				t.Fatalf("error %v, %v", err, counts)
			}
			records.Equal(t, got, f.want)
		})
	}
}

// The marks that the combiner leaves show every place where it ran.
func TestTimingAndPlacementNeverChangeTheResult(t *testing.T) {
	records.Seeds(t, 15, func(t *testing.T, random *rand.Rand) {
		f := newFixture(t, random, 2+random.IntN(40))
		f.serve(t, f.handler())
		address, mergeAt := f.outputs[0].Address, f.size()/2
		var first []records.Pair
		for round := range 6 {
			random.Shuffle(len(f.outputs), func(i, j int) { f.outputs[i], f.outputs[j] = f.outputs[j], f.outputs[i] })
			for i := range f.outputs {
				f.outputs[i].Address = []string{address, address, ""}[random.IntN(3)]
			}
			got, counts, err := f.gather(t, func(o *Options) {
				o.Combine, o.MergeAt, o.Budget = records.Joiner("(", ")"), mergeAt, random.Int64N(2*mergeAt)
				o.Fetchers, o.Merge.FanIn, o.MemoryFanIn, o.Keep = 1+random.IntN(5), 2+random.IntN(6), 2*random.IntN(2), random.Int64N(mergeAt)
			})
			if err != nil || counts.Get(counters.CombineInputRecords) == 0 {
				t.Fatalf("error %v, %v", err, counts)
			}
			if round == 0 {
				first = got
			}
			records.Equal(t, got, first)
		}
		for i := range first {
			first[i].Value = strings.NewReplacer("(", "", ")", "").Replace(first[i].Value)
		}
		records.Equal(t, records.Joined(first), records.Joined(f.want))
	})
}

func TestEachShuffleErrorIsCountedAndSurvived(t *testing.T) {
	f := newFixture(t, rand.New(rand.NewPCG(2, 2)), 1)
	segment, _ := locate(f.root, f.outputs[0].Attempt, 1)
	good := segmentHeader{f.outputs[0].Attempt.String(), segment.Stored, segment.Raw, 1}
	withHeader := func(change func(*segmentHeader)) func(http.Header, []byte) []byte {
		bad := good
		change(&bad)
		return func(_ http.Header, body []byte) []byte { return bytes.Replace(body, good.encode(), bad.encode(), 1) }
	}
	for name, c := range map[string]struct {
		cause counters.Key
		spoil func(http.Header, []byte) []byte
	}{
		"bad id":       {counters.BadID, withHeader(func(h *segmentHeader) { h.mapID = "../nonsense" })},
		"wrong map":    {counters.WrongMap, withHeader(func(h *segmentHeader) { h.mapID = h.mapID[:len(h.mapID)-1] + "7" })},
		"wrong reduce": {counters.WrongReduce, withHeader(func(h *segmentHeader) { h.partition = 0 })},
		"negative":     {counters.WrongLength, withHeader(func(h *segmentHeader) { h.stored = -1 })},
		"enormous":     {counters.WrongLength, withHeader(func(h *segmentHeader) { h.stored, h.raw = 1<<50, 1<<50 })},
		"flipped bit":  {counters.IOError, func(_ http.Header, body []byte) []byte { body[len(body)-1] ^= 1; return body }},
		"cut short":    {counters.IOError, func(_ http.Header, body []byte) []byte { return body[:len(body)-1] }},
		"impostor":     {counters.IOError, func(h http.Header, body []byte) []byte { h.Set(replyHashHeader, "x"); return body }},
		"hung up":      {counters.Connection, func(http.Header, []byte) []byte { panic(http.ErrAbortHandler) }},
	} {
		for _, limit := range []int64{0, 1 << 30} { // to disk, and to memory
			var requests atomic.Int32
			f.serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				answer := httptest.NewRecorder()
				f.handler().ServeHTTP(answer, r)
				w.Header().Set(replyHashHeader, answer.Header().Get(replyHashHeader))
				body := answer.Body.Bytes()
				if requests.Add(1) == 1 {
					body = c.spoil(w.Header(), body)
				}
				_, _ = w.Write(body)
			}))
			got, counts, err := f.gather(t, func(o *Options) { o.SegmentLimit = limit })
			if err != nil || counts.Get(c.cause) != 1 || counts.Get(counters.FailedShuffles) != 1 || !slices.Equal(got, f.want) {
				t.Errorf("%s: error %v, %d records, %v", name, err, len(got), counts)
			}
		}
	}
}

func TestALostOutputIsBlamedAndWaitedFor(t *testing.T) {
	for _, fetched := range []bool{false, true} {
		f := newFixture(t, rand.New(rand.NewPCG(3, 3)), 7)
		if fetched {
			f.serve(t, f.handler())
		}
		again := f.outputs[4]
		again.Attempt.Try++
		if err := os.Rename(filepath.Dir(OutputPath(f.root, f.outputs[4].Attempt)), filepath.Dir(OutputPath(f.root, again.Attempt))); err != nil {
			t.Fatal(err)
		}
		var blamed []ids.Attempt
		f.remake = func(lost *LostError) []MapOutput {
			blamed = append(blamed, lost.Map)
			return []MapOutput{f.outputs[0], again} // one that has arrived must not count twice
		}
		got, _, err := f.gather(t, func(o *Options) { o.Fetchers = 1 })
		if err != nil || !slices.Equal(blamed, []ids.Attempt{f.outputs[4].Attempt}) || !slices.Equal(got, f.want) {
			t.Errorf("fetched %v: got %d records, blamed %v, error %v", fetched, len(got), blamed, err)
		}
	}
}

func TestServerWantsTheSecretAndARealID(t *testing.T) {
	f := newFixture(t, rand.New(rand.NewPCG(4, 4)), 1)
	f.serve(t, f.handler())
	id := f.outputs[0].Attempt.String()
	for _, c := range []struct {
		mapID  string
		secret []byte
		want   int
	}{{id, secret, 200}, {id, []byte("a guess"), 401}, {"../output/" + id, secret, 500}} {
		uri := "/mapOutput?job=job_1_0001&reduce=1&map=" + c.mapID
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+f.outputs[0].Address+uri, nil)
		request.Header.Set(urlHashHeader, sign(c.secret, request.URL.Port()+uri))
		answer, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(answer.Body)
		if _ = answer.Body.Close(); answer.StatusCode != c.want || c.want != 200 && len(body) > 200 {
			t.Errorf("%+v gave %s with %d bytes", c, answer.Status, len(body))
		}
	}
}
