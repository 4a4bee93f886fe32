package task

import (
	"fmt"
	"slices"

	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/wire"
)

const hotKeysKept = 3

// hotKeys finds a reducer's largest groups from evenly spaced samples. Its input is sorted, so a group's
// samples follow each other, and their number gives its size to within one spacing.
type hotKeys struct {
	top     []wire.HotKey // largest first
	group   int64
	current wire.HotKey // named only once it belongs in top
}

func (h *hotKeys) sample(group int64, name func() string) {
	if group != h.group {
		h.settle()
		h.group, h.current = group, wire.HotKey{}
	}
	h.current.Records += run.RecordsPerSample
	bar := int64(run.RecordsPerSample) // any key may be hit once
	if len(h.top) == hotKeysKept {
		bar = h.top[hotKeysKept-1].Records
	}
	if h.current.Records > bar && h.current.Key == "" {
		h.current.Key = name()
	}
}

// settle ends the current group, and returns the largest so far.
func (h *hotKeys) settle() []wire.HotKey {
	if h.current.Key != "" {
		h.top = append(h.top, h.current)
		slices.SortStableFunc(h.top, func(a, b wire.HotKey) int { return int(b.Records - a.Records) })
		h.top, h.current = h.top[:min(len(h.top), hotKeysKept)], wire.HotKey{}
	}
	return h.top
}

func (a *Attempt) nameKey(record *run.Record) string {
	if a.NameKey != nil {
		return a.NameKey(record)
	}
	return fmt.Sprintf("%.200q", record.Key)
}
