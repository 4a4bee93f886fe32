package format

import (
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/storage"
)

// anywhere takes each path as it is, and holds no files.
type anywhere struct{ storage.Store }

func (anywhere) Resolve(path string) (string, error) { return path, nil }

func FuzzBraces(f *testing.F) {
	f.Add(`a/{b,c{d/*,e}}/\{[x-z]?`)
	f.Add(strings.Repeat("{"+strings.Repeat("x,", 999)+"}", 3))
	f.Fuzz(func(t *testing.T, pattern string) {
		choices := 0
		err := eachChoice(anywhere{}, pattern, func(string, []string) error { choices++; return nil })
		if choices > maxAlternatives || choices == 0 && err == nil {
			t.Errorf("%q gives %d paths, and %v", pattern, choices, err)
		}
	})
}
