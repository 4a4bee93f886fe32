package task

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/wire"
)

const hotKeysKept, maxPartBytes = 3, 200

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
		h.top, h.current = largestOf(append(h.top, h.current)), wire.HotKey{}
	}
	return h.top
}

// hotParts is hotKeys for parts of keys, which need not follow each other. It is the sketch of Misra and
// Gries: a count falls short by at most a sixteenth of the other parts' records.
type hotParts [16]struct {
	part    []byte
	samples int64
}

func (h *hotParts) sample(part []byte) {
	part = part[:min(len(part), maxPartBytes)]
	free := -1
	for i := range h {
		if h[i].samples == 0 {
			free = i
		} else if bytes.Equal(h[i].part, part) {
			h[i].samples++
			return
		}
	}
	if free >= 0 {
		h[free].part, h[free].samples = append(h[free].part[:0], part...), 1
		return
	}
	for i := range h {
		h[i].samples--
	}
}

func (h *hotParts) largest() (top []wire.HotKey) {
	for _, slot := range h {
		if slot.samples > 1 { // any part may be hit once
			top = append(top, wire.HotKey{Key: fmt.Sprintf("%q", slot.part), Records: slot.samples * run.RecordsPerSample, Part: true})
		}
	}
	return largestOf(top)
}

func largestOf(keys []wire.HotKey) []wire.HotKey {
	slices.SortStableFunc(keys, func(a, b wire.HotKey) int { return cmp.Compare(b.Records, a.Records) })
	return keys[:min(len(keys), hotKeysKept)]
}

func (a *Attempt) nameKey(record *run.Record) string {
	if a.NameKey != nil {
		return a.NameKey(record)
	}
	return fmt.Sprintf("%.200q", record.Key)
}
