package shuffle

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/merge"
	"github.com/rackfold/rackfold/internal/record/run"
)

// Options configure one reducer's shuffle.
type Options struct {
	Partition, Maps int
	Dir             string // for this reducer's own files; it must exist if any may be needed

	// Job, unless empty, is the id under which a NodeManager knows Secret.
	Job                         string
	Secret                      []byte
	Fetchers                    int
	ConnectTimeout, ReadTimeout time.Duration

	// Budget is the bytes of fetched segments that memory may hold.
	Budget int64
	// A segment over SegmentLimit goes to disk. At MergeAt, those in memory are merged to disk.
	// At most Keep stay in memory for the final merge.
	SegmentLimit, MergeAt, Keep int64
	// MemoryFanIn, unless 0, is how many segments in memory are merged into one there.
	MemoryFanIn int

	Merge       merge.Limits
	Compression run.Compression
	Combine     run.Combiner // may be nil

	// OnProgress hears of each map whose segment has arrived. Calls do not overlap.
	OnProgress func(done float64)
	// OnLost hears of an output that cannot be had, with the counts so far. The shuffle waits for another.
	OnLost func(*LostError, counters.Set)
}

// Shuffle collects one partition.
type Shuffle struct {
	options   Options
	transport *http.Transport
	named     atomic.Int64
	whenWhole func()
	tally     run.Tally // the merger's

	mu      sync.Mutex
	changed sync.Cond
	pieces  pieces
	arrived int
	inPlace map[string]ids.Attempt // by path
	// By input order: whether a map's output has arrived or is on its way, and one that was announced since.
	claimed []bool
	newer   map[int]MapOutput
	// reserved is held plus what is on its way to memory.
	reserved, held   int64
	inMemory, onDisk int // pieces that are not empty
	counters         counters.Set
}

// New prepares a shuffle.
func New(options Options) *Shuffle {
	s := &Shuffle{options: options, transport: newTransport(options), inPlace: map[string]ids.Attempt{}, counters: counters.Set{}}
	s.changed.L = &s.mu
	s.pieces, s.claimed, s.newer = newPieces(options), make([]bool, options.Maps), map[int]MapOutput{}
	for _, key := range []counters.Key{
		counters.ReduceShuffleBytes, counters.ShuffledMaps, counters.FailedShuffles, counters.MergedMapOutputs,
		counters.BadID, counters.Connection, counters.IOError, counters.WrongLength, counters.WrongMap, counters.WrongReduce,
	} {
		s.counters.Add(key, 0)
	}
	return s
}

// Run gathers every map's segment and opens the final merge. It calls next, which may wait, for more
// outputs, until it has one for each map.
func (s *Shuffle) Run(ctx context.Context, next func(context.Context) ([]MapOutput, error)) (*merge.Stream, error) {
	defer s.transport.CloseIdleConnections()
	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, func() { s.update(func() {}) })()
	group.SetLimit(2 + s.options.Fetchers)
	group.Go(func() error { return s.mergeBesideCopying(ctx) })
	group.Go(func() error { return s.dispatch(ctx, group, next) })
	if err := group.Wait(); err != nil {
		return nil, s.Blame(err)
	}
	stream, err := s.finalMerge()
	return stream, s.Blame(err)
}

// Counts returns what the shuffle has done. Run must have returned.
func (s *Shuffle) Counts() (counters.Set, run.Tally) { return s.counters, s.tally }

// update changes the shared state, and wakes those who wait on it.
func (s *Shuffle) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *Shuffle) count(key counters.Key) {
	s.update(func() { s.counters.Add(key, 1) })
}

func (s *Shuffle) nextPath() string {
	return filepath.Join(s.options.Dir, fmt.Sprintf("run%d.out", s.named.Add(1)))
}

// reserve reports whether a segment may go to memory. It waits only for a merge that will free some.
func (s *Shuffle) reserve(ctx context.Context, size int64) bool {
	if size > s.options.SegmentLimit {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.reserved+size > s.options.Budget {
		if !s.memoryIsFull() || ctx.Err() != nil {
			return false
		}
		s.changed.Wait()
	}
	s.reserved += size
	return true
}

func (s *Shuffle) memoryIsFull() bool { return s.held > 0 && s.held >= s.options.MergeAt }

// add takes a map's segment.
func (s *Shuffle) add(p *piece) {
	s.update(func() {
		s.pieces.add(p)
		s.account(p, 1)
		if s.arrived++; s.arrived == s.options.Maps {
			s.whenWhole()
		}
		s.counters.Add(counters.ShuffledMaps, 1)
		s.counters.Add(counters.MergedMapOutputs, 1)
		s.counters.Add(counters.ReduceShuffleBytes, p.segment.Stored)
		s.counters.Add([...]counters.Key{inPlace: counters.DirectSegments, inMemory: counters.SegmentsToMemory, onDisk: counters.SegmentsToDisk}[p.place], 1)
		if p.place == onDisk {
			s.counters.Add(counters.FileBytesWritten, p.segment.Stored)
			s.counters.Add(counters.FileWriteOps, 1)
		}
		s.options.OnProgress(float64(s.arrived) / float64(s.options.Maps))
	})
}

// account counts a piece in, with sign 1, or out, with -1.
func (s *Shuffle) account(p *piece, sign int) {
	switch {
	case p.segment.Stored == 0:
	case p.place == inMemory:
		s.inMemory += sign
		s.held += int64(sign) * p.segment.Stored
	case p.place == onDisk:
		s.onDisk += sign
	}
}
