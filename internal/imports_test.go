package internal_test

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointDownTheArchitecturesTable(t *testing.T) {
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(strings.ReplaceAll(string(page), "`internal/", "`"), "| Folder |")
	rowOf := func(dir string) int {
		top, _, _ := strings.Cut(strings.TrimPrefix(dir, "internal/"), "/")
		row := slices.IndexFunc(strings.Split(table, "\n| "), func(row string) bool {
			folders, _, _ := strings.Cut(row, " |")
			return strings.Contains(folders, "`"+top+"`") || strings.Contains(folders, "`"+top+"/") || dir == "." && folders == "the root"
		})
		if row < 0 {
			t.Fatalf("%s is not in the table", dir)
		}
		return row
	}
	err = fs.WalkDir(os.DirFS(".."), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if dir != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		found, _ := build.ImportDir(path.Join("..", dir), 0) // a folder with no Go imports nothing
		for _, imported := range found.Imports {
			if own, ok := strings.CutPrefix(imported, "github.com/rackfold/rackfold"); ok && rowOf(path.Clean("."+own)) < rowOf(dir) {
				t.Errorf("%s imports %s, which lies above it", dir, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
