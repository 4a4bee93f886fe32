package sim

import (
	"errors"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/yamlcheck"
)

func TestDeepNestingIsRefused(t *testing.T) {
	if _, err := Parse([]byte("jobs: " + strings.Repeat("[", 100_000))); !errors.Is(err, yamlcheck.ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}

func FuzzScenario(f *testing.F) {
	for _, name := range Names() {
		text, _ := Text(name) // it is compiled in
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if s, err := Parse(text); err == nil && (s.nodes() < 1 || s.nodes() > maxNodes) {
			t.Errorf("%d nodes pass", s.nodes())
		}
	})
}
