package rackfoldtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Input writes content to a temporary file, and returns its path.
func Input(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Output returns a temporary path that does not exist yet, as an output must not.
func Output(t testing.TB) string { return filepath.Join(t.TempDir(), "output") }

// Lines returns the lines of an output's part files, in order and without their endings.
func Lines(t testing.TB, dir string) (lines []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "part-") {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}
