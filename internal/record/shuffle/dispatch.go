package shuffle

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/run"
)

// dispatch starts a fetcher for each batch of outputs, as slots in the group come free, until all have arrived.
func (s *Shuffle) dispatch(ctx context.Context, group *errgroup.Group, next func(context.Context) ([]MapOutput, error)) error {
	wanting, stop := context.WithCancel(ctx)
	defer stop()
	s.whenWhole = stop
	for s.options.Maps > 0 && wanting.Err() == nil {
		outputs, err := next(wanting)
		if err != nil && wanting.Err() == nil {
			return err
		}
		byServer := map[string][]MapOutput{}
		for _, output := range outputs {
			switch {
			case !s.claim(output):
			case output.Address != "":
				byServer[output.Address] = append(byServer[output.Address], output)
			default:
				if err := s.addInPlace(ctx, output); err != nil {
					return err
				}
			}
		}
		for _, outputs := range byServer {
			// Neighbours that arrive together can be merged together.
			slices.SortFunc(outputs, func(a, b MapOutput) int { return a.Order - b.Order })
			width := min((len(outputs)+s.options.Fetchers-1)/s.options.Fetchers, maxMapsPerRequest)
			for batch := range slices.Chunk(outputs, width) {
				group.Go(func() error { return s.fetch(ctx, batch) })
			}
		}
	}
	return ctx.Err()
}

// claim is false for a map that ran again, if its earlier output has arrived or is on its way.
func (s *Shuffle) claim(output MapOutput) (first bool) {
	s.update(func() {
		if first, s.claimed[output.Order] = !s.claimed[output.Order], true; !first {
			s.newer[output.Order] = output
		}
	})
	return first
}

// giveUp turns to the map's newer output, or else asks for one.
func (s *Shuffle) giveUp(ctx context.Context, output MapOutput, lost *LostError) error {
	var exists bool
	counts := counters.Set{}
	s.update(func() {
		order := output.Order
		output, exists = s.newer[order]
		s.claimed[order] = exists
		delete(s.newer, order)
		counts.Merge(s.counters)
	})
	switch {
	case !exists:
		s.options.OnLost(lost, counts)
		return nil
	case output.Address != "":
		return s.fetch(ctx, []MapOutput{output})
	default:
		return s.addInPlace(ctx, output)
	}
}

func (s *Shuffle) addInPlace(ctx context.Context, output MapOutput) error {
	p := &piece{lo: output.Order, hi: output.Order + 1, place: inPlace}
	if !output.Dropped {
		var err error
		if p.segment, err = locate(output.Root, output.Attempt, s.options.Partition); err != nil {
			if lost, ok := errors.AsType[*LostError](s.lost(output.Attempt, err)); ok {
				return s.giveUp(ctx, output, lost)
			}
			return err
		}
		p.segment.LargestBlock = output.LargestBlock
		s.update(func() { s.inPlace[p.segment.Path] = output.Attempt })
	}
	s.add(p)
	return nil
}

// Blame turns a failure to read a map's own file into a LostError, and returns any other as it is.
func (s *Shuffle) Blame(err error) error {
	if failure, ok := errors.AsType[*run.SegmentError](err); ok {
		if attempt, ok := s.inPlace[failure.Segment.Path]; ok {
			return s.lost(attempt, err)
		}
	}
	return err
}

func (s *Shuffle) lost(attempt ids.Attempt, err error) error {
	if !errors.Is(err, run.ErrCorrupt) && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.EIO) {
		return err // our own trouble, such as too many open files
	}
	s.count(counters.IOError)
	s.count(counters.FailedShuffles)
	return &LostError{attempt, err}
}
