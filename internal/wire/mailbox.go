package wire

import (
	"context"
	"sync"
)

// Mailbox is a queue whose sender never waits, so that a stalled receiver cannot stall it. What goes
// through one is bounded by the job's number of tasks.
type Mailbox[T any] struct {
	mu      sync.Mutex
	items   []T
	arrival chan struct{}
}

// NewMailbox returns an empty mailbox.
func NewMailbox[T any]() *Mailbox[T] { return &Mailbox[T]{arrival: make(chan struct{}, 1)} }

// Put adds items.
func (m *Mailbox[T]) Put(items ...T) {
	m.mu.Lock()
	m.items = append(m.items, items...)
	m.mu.Unlock()
	select {
	case m.arrival <- struct{}{}:
	default:
	}
}

// Take waits for at least one item, and returns all that there are.
func (m *Mailbox[T]) Take(ctx context.Context) ([]T, error) {
	for {
		m.mu.Lock()
		items := m.items
		m.items = nil
		m.mu.Unlock()
		if len(items) > 0 {
			return items, nil
		}
		select {
		case <-m.arrival:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Forward passes the items to send, until that fails or ctx is done.
func (m *Mailbox[T]) Forward(ctx context.Context, send func(T) error) {
	for ctx.Err() == nil {
		items, _ := m.Take(ctx)
		for _, item := range items {
			if send(item) != nil {
				return // whoever reads from the other end sees it break
			}
		}
	}
}
