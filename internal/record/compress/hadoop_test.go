//go:build hadoop

package compress_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/testenv/hadoop"
)

func TestHadoopReadsOursAndWeReadItsOwn(t *testing.T) {
	type file struct{ codec, text string }
	dir, files := t.TempDir(), map[string]file{}
	var paths []string
	for _, name := range names {
		if name == "zstd" { // Hadoop needs its native library for this
			continue
		}
		for i, text := range []string{"", "hello\n", sample()} {
			path := filepath.Join(dir, fmt.Sprint(i, compress.Named(name).Suffix))
			if err := os.WriteFile(path, []byte(pack(t, name, text)), 0o600); err != nil {
				t.Fatal(err)
			}
			paths, files[path] = append(paths, path), file{name, text}
		}
	}
	if err := hadoop.RunProgram(t.Context(), "testdata/Recode.java", paths...); err != nil {
		t.Fatal(err)
	}
	for path, f := range files {
		if got, err := os.ReadFile(path + ".plain"); err != nil || string(got) != f.text {
			t.Errorf("Hadoop read %d of %d bytes of %s, %v", len(got), len(f.text), path, err)
		}
		theirs, err := os.ReadFile(path + ".again")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := expand(f.codec, string(theirs)); err != nil || got != f.text {
			t.Errorf("we read %d of %d bytes of %s.again, %v", len(got), len(f.text), path, err)
		}
	}
}
