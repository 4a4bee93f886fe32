package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/testenv/sandbox"
)

const tinyScenario = "racks: 2\nnodesPerRack: 3\njobs:\n  - {inputGB: 2, reducers: 2}\n"

func TestSimulateComparesThePolicies(t *testing.T) {
	b := sandbox.New(t, "clean.yaml", tinyScenario, "saved.yaml", "\ufeff"+strings.ReplaceAll(strings.TrimSpace(tinyScenario), "\n", "\r\n"))
	printed := b.Run(0, "simulate", "clean.yaml", "--json", "--seed", "7").Out.String()
	var rows []map[string]any
	if b.Must(json.Unmarshal([]byte(printed), &rows)); len(rows) != 4 || len(rows[3]) != 6 || rows[3]["policy"] != "auto" || rows[3]["nodeLocal"] != 1.0 {
		t.Errorf("got %s", printed)
	}
	if logs := b.Read("state/rackfold/jobs/*/events.jsonl"); len(logs) != 4 || !strings.Contains(logs[3], `"reason":"replica"`) {
		t.Errorf("got %d event logs", len(logs))
	}
	if again := b.Run(0, "simulate", "saved.yaml", "--json", "--seed", "7").Out.String(); again != printed {
		t.Errorf("with a byte order mark and CRLF: %s", again)
	}
}

func TestSimulateNamesTheFaultInAScenario(t *testing.T) {
	for text, want := range map[string]string{
		tinyScenario + "rakcs: 3":                             `\[5:1\] unknown field "rakcs"`,
		tinyScenario + "slots: 0":                             `slots is 0, but must be from 1 to 256`,
		tinyScenario + "faults: [{kind: dies, node: node07}]": `names "node07", but the nodes are node01 to node06`,
	} {
		sandbox.New(t, "s.yaml", text).Run(2, "simulate", "s.yaml").Says(`^rackfold: s.yaml: `, want)
	}
	sandbox.New(t).Run(2, "simulate", "three").Says(`neither a file nor one of .*three-racks`)
}
