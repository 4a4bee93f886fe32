package rackfold

import (
	"github.com/rackfold/rackfold/internal/record/format"
)

// Join is a job that pairs each left value with each right value of the same key: in input order of the
// left, and for each in that of the right. A key that only one side has is dropped.
//
// Either side of a key may exceed memory. The right side is the one that is held while it fits, so put
// there the side with fewer values for each key.
func Join[K, L, R any](name string, left Data[K, L], right Data[K, R], options ...Option) Data[K, Pair[L, R]] {
	return join(name, left, right, options, joining[L, R, Pair[L, R]]{
		both: func(l L, r R) Pair[L, R] { return Pair[L, R]{l, r} },
	})
}

// LeftJoin is [Join] that also has each left value with no match, beside nil. For a right join, swap the sides.
func LeftJoin[K, L, R any](name string, left Data[K, L], right Data[K, R], options ...Option) Data[K, Pair[L, *R]] {
	return join(name, left, right, options, joining[L, R, Pair[L, *R]]{
		both:     func(l L, r R) Pair[L, *R] { return Pair[L, *R]{l, &r} },
		onlyLeft: func(l L) Pair[L, *R] { return Pair[L, *R]{Left: l} },
	})
}

// FullJoin is [Join] that also has each value of either side with no match, beside nil.
func FullJoin[K, L, R any](name string, left Data[K, L], right Data[K, R], options ...Option) Data[K, Pair[*L, *R]] {
	return join(name, left, right, options, joining[L, R, Pair[*L, *R]]{
		both:      func(l L, r R) Pair[*L, *R] { return Pair[*L, *R]{&l, &r} },
		onlyLeft:  func(l L) Pair[*L, *R] { return Pair[*L, *R]{Left: &l} },
		onlyRight: func(r R) Pair[*L, *R] { return Pair[*L, *R]{Right: &r} },
	})
}

// joining makes a join's values. Where a function is nil, those are dropped.
type joining[L, R, P any] struct {
	both      func(L, R) P
	onlyLeft  func(L) P
	onlyRight func(R) P
}

// A shuffled value starts with its side.
const (
	rightSide byte = iota
	leftSide
)

func join[K, L, R, P any](name string, left Data[K, L], right Data[K, R], options []Option, pairs joining[L, R, P]) Data[K, P] {
	st := left.plan.newStep(name, options)
	mistakes := len(st.plan.mistakes)
	lefts, rights := newShuffle[K, L](st), &shuffle[K, R]{}
	if len(st.plan.mistakes) == mistakes { // else it would tell of an unfit key again
		rights = newShuffle[K, R](st)
	}
	// Values arrive in input order, so a key's right ones come before its left ones.
	st.reads(right.route, rights.collectingSide(right, rightSide))
	st.reads(left.route, lefts.collectingSide(left, leftSide))
	return resultOf(st, func(t *taskRun, emit func(K, P)) {
		groups, leftDecoder, rightDecoder := t.Groups, lefts.values.NewDecoder(), rights.values.NewDecoder()
		held := format.Spool{MaxBytes: t.BufferBytes(), Dir: t.Scratch}
		defer held.Reset()
		var key K
		var value []byte
		// Each pair is decoded afresh, so that no two share a slice or a map.
		pairUp := func(r []byte) bool {
			emit(key, pairs.both(leftDecoder.Decode(value[1:]), rightDecoder.Decode(r)))
			return t.err == nil
		}
		leaveAlone := func(r []byte) bool {
			emit(key, pairs.onlyRight(rightDecoder.Decode(r)))
			return t.err == nil
		}
		lefts.eachKey(t, false, func(next K) {
			held.Reset()
			var more bool
			for value, more = groups.NextValue(); more && value[0] == rightSide && t.err == nil; value, more = groups.NextValue() {
				t.fail(held.Add(value[1:]))
			}
			if key = next; !more && pairs.onlyRight != nil {
				t.fail(held.Each(leaveAlone))
			}
			for ; more && t.err == nil; value, more = groups.NextValue() {
				if !held.Empty() {
					t.fail(held.Each(pairUp))
				} else if pairs.onlyLeft != nil {
					emit(key, pairs.onlyLeft(leftDecoder.Decode(value[1:])))
				}
			}
		})
	})
}

func (s *shuffle[K, V]) collectingSide(in Data[K, V], side byte) func(*taskRun) {
	return func(t *taskRun) {
		c, tagged := s.newCollector(t), []byte{side}
		in.feed(t, func(key K, val V) {
			keyBytes := c.keys.Encode(key)
			tagged = append(tagged[:1], c.values.Encode(val)...)
			c.put(c.partitionOf(key, val, keyBytes), keyBytes, tagged)
		})
		c.count()
	}
}
