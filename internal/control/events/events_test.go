package events_test

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
)

func read(log string) (all []events.Event, err error) {
	for event, err := range events.Read(strings.NewReader(log)) {
		if err != nil {
			return all, err
		}
		all = append(all, event)
	}
	return all, nil
}

// Users keep their logs, so the file must never be changed to make this pass.
func TestAVersion1LogStillOpens(t *testing.T) {
	golden, err := os.ReadFile("testdata/version1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.Collect(strings.Lines(string(golden)))
	all, err := read(string(golden))
	if err != nil || len(all) != len(lines) {
		t.Fatalf("read %d of %d events: %v", len(all), len(lines), err)
	}
	for i, event := range all {
		var before, after any
		written, err := json.Marshal(event)
		if err = errors.Join(err, json.Unmarshal([]byte(lines[i]), &before), json.Unmarshal(written, &after)); err != nil {
			t.Fatal(err)
		}
		if !keeps(after, before) {
			t.Errorf("line %d lost something:\n was %s now %s", i+1, lines[i], written)
		}
	}
}

// keeps compares decoded JSON, and allows new fields.
func keeps(after, before any) bool {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := after.(map[string]any)
		for name, value := range before {
			if !keeps(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := after.([]any)
		return slices.EqualFunc(items, before, keeps)
	default:
		return after == before
	}
}

func TestRead(t *testing.T) {
	const start, next = `{"type":"log_started","version":1}` + "\n", `{"type":"worker_started","worker":1}`
	for _, c := range []struct {
		name, log string
		events    int
		refusal   string
	}{
		{"a cut-off last line", start + next[:20], 1, ""},
		{"a last line with no ending", start + next, 1, ""},
		{"new types and fields", start + `{"type":"new","field":1}` + "\n", 2, ""},
		{"a long line", start + `{"error":"` + strings.Repeat("x", 1<<20) + `"}` + "\n", 2, ""},
		{"damage in the middle", start + next[:20] + "\n" + next + "\n", 1, "line 2"},
		{"a newer version", `{"type":"log_started","version":99}` + "\n", 0, "a newer Rackfold"},
		{"no start", next + "\n", 0, "not an event log"},
	} {
		all, err := read(c.log)
		if len(all) != c.events || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %d events and %v", c.name, len(all), err)
		}
	}
}

type fullOnce struct{ writes int }

func (w *fullOnce) Write(p []byte) (int, error) {
	if w.writes++; w.writes == 2 {
		return 0, errors.New("full")
	}
	return len(p), nil
}

// A later line would turn a cut-off one into damage.
func TestAFailedWriteEndsTheLogButNotTheListening(t *testing.T) {
	w, heard := &fullOnce{}, 0
	log := events.NewLog(w, func(events.Event) { heard++ })
	log.Record(events.Event{Type: events.JobProgress})
	log.Record(events.Event{Type: events.JobFailed})
	if log.Err() == nil || w.writes != 2 || heard != 3 {
		t.Errorf("got %v, %d writes and %d events heard", log.Err(), w.writes, heard)
	}
}
