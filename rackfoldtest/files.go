package rackfoldtest

import (
	"io/fs"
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

// Lines returns the lines of an output's part files, in order and without their endings. That includes
// those in the folders of [rackfold.ByKey].
func Lines(t testing.TB, dir string) (lines []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasPrefix(entry.Name(), "part-") {
			return err
		}
		data, err := os.ReadFile(path)
		for line := range strings.Lines(string(data)) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}
