// Package harness lets rackfoldtest change how rackfold.Run works, with nothing added to the public API.
package harness

import "context"

// Harness makes a run use this process for its workers.
type Harness struct {
	// Spoil overwrites each View as its loan ends.
	Spoil bool
	// Redirect, if not nil, gives the folder to write instead of an output.
	Redirect func(dir string) string
	// Observe sees each record that is written or kept, on the task's goroutine. output is its folder or name.
	Observe func(output string, key, value any)
}

type contextKey struct{}

// With returns a context under which runs follow h.
func With(ctx context.Context, h *Harness) context.Context {
	return context.WithValue(ctx, contextKey{}, h)
}

// From returns a context's harness, or nil.
func From(ctx context.Context) *Harness {
	h, _ := ctx.Value(contextKey{}).(*Harness)
	return h
}
