package local

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := new(Editor).Write(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrUnexpectedEOF
	})
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); !errors.Is(err, io.ErrUnexpectedEOF) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("got %v, and left %q among %v", err, content, entries)
	}
}
