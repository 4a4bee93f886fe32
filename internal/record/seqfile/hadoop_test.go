//go:build hadoop

package seqfile_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/record/seqfile"
	"github.com/rackfold/rackfold/internal/testenv/hadoop"
)

func asText(s string) string { return string(writable.AppendVLong(nil, int64(len(s)))) + s }

func TestHadoopReadsOursAndWeReadItsOwn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []pair{{asText("several chunks"), asText(strings.Repeat("a long value", 30_000))}}
	for range 40 {
		texts = append(texts, pair{asText(noise(random, 24_000)), asText(noise(random, 2000))})
	}
	type file struct {
		header seqfile.Header
		pairs  []pair
	}
	dir, files := t.TempDir(), map[string]file{}
	for _, h := range headers() {
		if strings.HasSuffix(name(h), "zstd") { // Hadoop needs its native library for this
			continue
		}
		path := filepath.Join(dir, name(h))
		files[path], files[path+"-empty"] = file{h, texts}, file{h, nil}
		h.ValueClass = "org.apache.hadoop.io.NullWritable"
		files[path+"-null"] = file{h, []pair{{asText("a"), ""}, {asText("b"), ""}}}
	}
	for path, f := range files {
		if err := os.WriteFile(path, write(t, f.header, 30_000, f.pairs), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := hadoop.RunProgram(t.Context(), "testdata/Rewrite.java", slices.Sorted(maps.Keys(files))...); err != nil {
		t.Fatal(err)
	}
	for path, f := range files {
		theirs, err := os.ReadFile(path + ".again")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := read(theirs, 1<<20, every(20_000, len(theirs))...); err != nil || !slices.Equal(got, f.pairs) {
			t.Errorf("%s came back with %d of %d records, %v", path, len(got), len(f.pairs), err)
		}
		if r, err := seqfile.NewReader(bytes.NewReader(theirs), int64(len(theirs)), 0, 1, 1); err != nil || r.Header != f.header {
			t.Errorf("%s came back with another header, %v", path, err)
		}
	}
}
