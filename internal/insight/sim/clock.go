package sim

import (
	"container/heap"
	"time"
)

// grain is the clock's step. What happens within one is taken together, so that the links are shared out
// once for all of it.
const grain = 10 * time.Millisecond

// priority is a queue that gives the least key first, and equal ones as they were added.
type priority[T any] struct {
	items []ranked[T]
	added int
}

type ranked[T any] struct {
	key   float64
	order int
	value T
}

func (p *priority[T]) Len() int      { return len(p.items) }
func (p *priority[T]) Swap(i, j int) { p.items[i], p.items[j] = p.items[j], p.items[i] }
func (p *priority[T]) Less(i, j int) bool {
	a, b := &p.items[i], &p.items[j]
	return a.key < b.key || a.key == b.key && a.order < b.order
}

// Push and Pop only complete heap.Interface. add and take move the items themselves, which boxes none.
func (p *priority[T]) Push(any) {}
func (p *priority[T]) Pop() any { return nil }

func (p *priority[T]) add(key float64, value T) {
	p.added++
	p.items = append(p.items, ranked[T]{key, p.added, value})
	heap.Fix(p, len(p.items)-1)
}

func (p *priority[T]) take() (key float64, value T) {
	first, last := p.items[0], len(p.items)-1
	p.items[0] = p.items[last]
	if p.items = p.items[:last]; last > 0 {
		heap.Fix(p, 0)
	}
	return first.key, first.value
}

// clock is virtual time.
type clock struct {
	now    time.Duration
	timers priority[func()]
}

func roundUp(d time.Duration) time.Duration { return (d + grain - 1) / grain * grain }

func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * float64(time.Second)) }

func (c *clock) after(wait time.Duration, do func()) {
	c.timers.add(float64((c.now+roundUp(wait))/grain), do)
}

func (c *clock) every(period time.Duration, do func()) {
	do()
	c.after(period, func() { c.every(period, do) })
}

func (c *clock) next() time.Duration { return time.Duration(c.timers.items[0].key) * grain }

func (c *clock) fire() {
	for c.timers.Len() > 0 && c.next() <= c.now {
		_, do := c.timers.take()
		do()
	}
}
