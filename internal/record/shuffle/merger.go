package shuffle

import (
	"bytes"
	"context"
	"os"
	"slices"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/record/merge"
	"github.com/rackfold/rackfold/internal/record/run"
)

// mergeBesideCopying is the one goroutine that replaces pieces; fetchers only add them.
func (s *Shuffle) mergeBesideCopying(ctx context.Context) error {
	for {
		s.mu.Lock()
		work := s.nextMerge()
		for work == nil && s.arrived < s.options.Maps && ctx.Err() == nil {
			s.changed.Wait()
			work = s.nextMerge()
		}
		s.mu.Unlock()
		if work == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if err := work(); err != nil {
			return err
		}
	}
}

// nextMerge returns the most pressing merge, or nil. The caller holds the lock, and runs it without.
func (s *Shuffle) nextMerge() func() error {
	if len(s.pieces.due) > 0 {
		index := s.pieces.due[0]
		s.pieces.due = s.pieces.due[1:]
		row := s.pieces.between(s.pieces.bandRange(index))
		return func() error { return s.combineBand(index, row) }
	}
	if width := s.options.MemoryFanIn; width > 0 && s.inMemory >= width {
		for _, row := range s.pieces.in(inMemory) {
			if len(row) < width {
				continue
			}
			lo, hi := s.options.Merge.Cheapest(costs(row), width)
			if size := mergedSize(row[lo:hi]); s.reserved+size <= s.options.Budget {
				s.reserved += size
				return func() error { return s.mergeInMemory(row[lo:hi], size) }
			}
		}
	}
	if s.memoryIsFull() {
		rows := s.pieces.in(inMemory)
		return func() error { return s.emptyMemory(rows) }
	}
	// Waiting for nearly two merges' worth leaves a choice of the cheapest. After the last fetch,
	// finalMerge knows better how much is needed.
	if width := s.options.Merge.FanIn; s.onDisk >= 2*width-1 && s.arrived < s.options.Maps {
		for _, row := range s.pieces.in(onDisk) {
			if len(row) >= width {
				lo, hi := s.options.Merge.Cheapest(costs(row), width)
				return func() error { _, err := s.mergeToDisk(row[lo:hi], nil); return err }
			}
		}
	}
	return nil
}

func (s *Shuffle) combineBand(index int, row []*piece) error {
	row, err := s.narrow(row)
	if err == nil {
		_, err = s.mergeToDisk(row, s.options.Combine)
	}
	s.update(func() { s.pieces.bands[index].settled = true })
	return err
}

func (s *Shuffle) emptyMemory(rows [][]*piece) error {
	for _, row := range rows {
		row, err := s.narrow(row)
		if err == nil {
			_, err = s.mergeToDisk(row, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// narrow merges parts of row until one merge can take what is left.
func (s *Shuffle) narrow(row []*piece) ([]*piece, error) {
	for {
		lo, hi := s.options.Merge.NextPass(costs(row))
		if lo == hi {
			return row, nil
		}
		merged, err := s.mergeToDisk(row[lo:hi], nil)
		if err != nil {
			return nil, err
		}
		row = slices.Replace(row, lo, hi, merged)
	}
}

func (s *Shuffle) finalMerge() (*merge.Stream, error) {
	row := s.pieces.between(0, s.options.Maps)
	// A very large record is copied a few times on its way through the reducer, and needs the room.
	crowded := slices.ContainsFunc(row, func(p *piece) bool { return p.segment.Footprint() > s.options.Merge.Memory/4 })
	if s.held > s.options.Keep || crowded {
		if err := s.emptyMemory(s.pieces.in(inMemory)); err != nil {
			return nil, err
		}
		row = s.pieces.between(0, s.options.Maps)
	}
	row, err := s.narrow(row)
	if err != nil {
		return nil, err
	}
	return merge.Open(segments(row), &s.tally)
}

func (s *Shuffle) mergeToDisk(row []*piece, combine run.Combiner) (*piece, error) {
	file, err := run.WriteFile(s.nextPath(), s.options.Compression, 1, func(_ int, w *run.Writer) error {
		return merge.Into(w, segments(row), combine, &s.tally)
	})
	if err != nil {
		return nil, err
	}
	s.tally.Wrote(file.Size())
	kind := counters.DiskToDiskMerges
	if slices.ContainsFunc(row, func(p *piece) bool { return p.place == inMemory }) {
		kind = counters.MemoryToDiskMerges
	}
	return s.replace(row, onDisk, file.Segment(0), kind), nil
}

// mergeInMemory has the given bytes reserved for its result.
func (s *Shuffle) mergeInMemory(row []*piece, reserved int64) error {
	data := bytes.NewBuffer(make([]byte, 0, reserved))
	file, err := run.Write(data, s.options.Compression, 1, func(_ int, w *run.Writer) error {
		return merge.Into(w, segments(row), nil, &run.Tally{}) // nothing here touches the disk
	})
	if err != nil {
		return err
	}
	segment := file.Segment(0)
	if segment.Data = data.Bytes(); segment.Stored < reserved/2 {
		segment.Data = bytes.Clone(segment.Data)
	}
	s.update(func() { s.reserved += segment.Stored - reserved })
	s.replace(row, inMemory, segment, counters.MemoryToMemoryMerges)
	return nil
}

func (s *Shuffle) replace(row []*piece, where place, segment run.Segment, kind counters.Key) *piece {
	merged := &piece{lo: row[0].lo, hi: row[len(row)-1].hi, place: where, segment: segment}
	s.update(func() {
		s.pieces.replace(merged)
		s.account(merged, 1)
		s.counters.Add(kind, 1)
		for _, p := range row {
			s.account(p, -1)
			s.free(p)
		}
	})
	return merged
}

// discard undoes a fetch that failed.
func (s *Shuffle) discard(p *piece) { s.update(func() { s.free(p) }) }

// free gives back a piece's memory or file. The caller holds the lock.
func (s *Shuffle) free(p *piece) {
	switch p.place {
	case inMemory:
		s.reserved -= p.segment.Stored
		p.segment.Data = nil
	case onDisk:
		_ = os.Remove(p.segment.Path) // else it goes with the attempt's folder
	case inPlace: // other reducers read the same file
	}
}

func segments(row []*piece) []run.Segment {
	all := make([]run.Segment, len(row))
	for i, p := range row {
		all[i] = p.segment
	}
	return all
}

func costs(row []*piece) []merge.Cost {
	all := make([]merge.Cost, len(row))
	for i, p := range row {
		all[i] = merge.Cost{Bytes: p.segment.Stored, Footprint: p.segment.Footprint()}
	}
	return all
}

// mergedSize estimates from above. Blocks fall elsewhere after a merge, and each starts with a whole key.
func mergedSize(row []*piece) (size int64) {
	for _, p := range row {
		size += p.segment.Raw
	}
	return size + size/64
}
