// Package merge merges sorted runs stably: equal keys come out in the order of their runs.
package merge

import (
	"math/bits"

	"github.com/rackfold/rackfold/internal/record/run"
)

// contestant is a source, with the code of its head record.
type contestant struct {
	code   run.Code
	source uint64
}

// tree is a loser tree. Each node keeps the loser of its match, coded against that match's winner.
// So on the last winner's path to the root, every code has the same base as the record that follows
// that winner in its run, and one word decides most matches.
type tree struct {
	sources []run.Source
	heads   []*run.Record
	losers  []contestant // a heap's layout from 1; the leaves would follow it
	winner  uint64
	started bool
	err     error
}

// Sources merges sources.
func Sources(sources ...run.Source) run.Source {
	if len(sources) == 1 {
		return sources[0]
	}
	return &tree{sources: sources, heads: make([]*run.Record, len(sources)), losers: make([]contestant, len(sources))}
}

func (t *tree) Err() error { return t.err }

func (t *tree) Next() *run.Record {
	if !t.started {
		return t.start()
	}
	source := t.winner
	head := t.sources[source].Next()
	t.heads[source] = head
	code := run.End
	if head != nil {
		if code = head.Code; code == run.Repeat {
			return head // no earlier run has this key left, or that run would have won
		}
	} else if t.err = t.sources[source].Err(); t.err != nil {
		return t.stop()
	}
	losers := t.losers
	for node := (source + uint64(len(losers))) / 2; node > 0; node /= 2 {
		rival := &losers[node]
		if rival.code == code {
			var winner contestant
			winner, *rival = t.breakTie(contestant{code, source}, *rival)
			source = winner.source
			continue
		}
		// Who wins is a coin toss, so swap by mask and not by branch.
		_, rivalWins := bits.Sub64(uint64(rival.code), uint64(code), 0)
		codes, sources := (rival.code^code)&run.Code(-rivalWins), (rival.source^source)&-rivalWins
		rival.code, rival.source = rival.code^codes, rival.source^sources
		code, source = code^codes, source^sources
	}
	return t.crown(code, source)
}

func (t *tree) crown(code run.Code, source uint64) *run.Record {
	if code == run.End {
		return t.stop()
	}
	t.winner = source
	head := t.heads[source]
	head.Code = code
	return head
}

// stop leaves a tree that only returns nil.
func (t *tree) stop() *run.Record {
	t.sources, t.started = nil, false
	return nil
}

// breakTie plays a match between equal codes.
func (t *tree) breakTie(a, b contestant) (winner, loser contestant) {
	if a.source > b.source {
		a, b = b, a
	}
	if a.code == run.Repeat || a.code == run.End {
		return a, b
	}
	order, larger := a.code.Compare(t.heads[a.source].Key, t.heads[b.source].Key)
	if order > 0 {
		a, b = b, a
	}
	b.code = larger
	return a, b
}

func (t *tree) start() *run.Record {
	if len(t.sources) == 0 {
		return nil
	}
	t.started = true
	winner := t.build(1)
	if t.err != nil {
		return t.stop()
	}
	return t.crown(winner.code, winner.source)
}

// build plays the first matches below node, where every code's base is the empty key.
func (t *tree) build(node int) (winner contestant) {
	if source := node - len(t.losers); source >= 0 {
		t.heads[source] = t.sources[source].Next()
		if t.heads[source] != nil {
			return contestant{t.heads[source].Code, uint64(source)}
		}
		if err := t.sources[source].Err(); err != nil {
			t.err = err
		}
		return contestant{run.End, uint64(source)}
	}
	winner, loser := t.build(2*node), t.build(2*node+1)
	if winner.code == loser.code {
		winner, loser = t.breakTie(winner, loser)
	} else if winner.code > loser.code {
		winner, loser = loser, winner
	}
	t.losers[node] = loser
	return winner
}
