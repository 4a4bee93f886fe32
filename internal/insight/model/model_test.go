package model_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/storage/local"
)

// Map 0 is made twice, and map 1 dies with the first ApplicationMaster.
const log = `{"type":"log_started","version":1}
{"time":"2027-01-01T00:01:00Z","type":"master_started","submitted":"2027-01-01T00:00:00Z"}
{"type":"job_waiting","job":"job_1_0002","plan":{"name":"later"}}
{"time":"2027-01-01T00:01:01Z","type":"job_submitted","job":"job_1_0001","plan":{"reduces":1,"splits":[{"length":5},{"length":7}]}}
{"type":"attempt_started","attempt":"attempt_1_0001_m_000000_0"}
{"type":"attempt_succeeded","attempt":"attempt_1_0001_m_000000_0","counters":{"g":{"n":10}}}
{"type":"attempt_revoked","attempt":"attempt_1_0001_m_000000_0"}
{"type":"attempt_started","attempt":"attempt_1_0001_m_000001_0"}
{"time":"2027-01-01T00:02:00Z","type":"master_started"}
{"type":"attempt_started","attempt":"attempt_1_0001_m_000000_1000"}
{"type":"attempt_succeeded","attempt":"attempt_1_0001_m_000000_1000","counters":{"g":{"n":3}}}
{"type":"attempt_started","attempt":"attempt_1_0001_r_000000_1000"}
`

func TestCatchingUpAtAnyByteGivesTheSameRun(t *testing.T) {
	dir := t.TempDir()
	for cut := 0; cut < len(log); cut += 7 {
		run := model.New(1)
		run.Dir = dir
		for _, text := range []string{log[:cut], log} {
			if err := os.WriteFile(filepath.Join(dir, "events.jsonl"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := run.CatchUp(&local.Editor{}); err != nil {
				t.Fatal(err)
			}
		}
		var states []model.State
		for _, a := range run.Jobs[0].Attempts {
			states = append(states, a.State())
		}
		later, _ := run.Jobs[1].State()
		got := fmt.Sprintln(states, later, run.Jobs[0].Totals().Get(counters.Key{Group: "g", Name: "n"}), run.Queued)
		if want := "[REVOKED KILLED SUCCEEDED RUNNING] PREP 3 1m0s\n"; got != want {
			t.Fatalf("cut at %d: got %swant %s", cut, got, want)
		}
	}
}

func FuzzAnyLogCanBeExamined(f *testing.F) {
	f.Add(log)
	f.Fuzz(func(t *testing.T, text string) {
		run := model.New(1)
		for event, err := range events.Read(strings.NewReader(text)) {
			if err == nil {
				run.Hear(event)
			}
		}
		for _, j := range run.Jobs {
			if shown := doctor.Text(doctor.Examine(j, nil)); strings.ContainsAny(shown, "\x1b\r") {
				t.Errorf("a control character reaches the terminal: %q", shown)
			}
		}
	})
}
