package format_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/storage/local"
)

func TestList(t *testing.T) {
	root := filepath.Join(t.TempDir(), "_odd[1],{x}")
	var err error
	for _, name := range []string{"d/b", "d/a", "d/_SUCCESS", "d/.crc", "d/_tmp/x", "n/f", "n/sub/g", "n/z", "_p/q", "o/a[1].txt", "o/x,y", "o/c:d", "o/\xff 名", "loop/f", "pipes/f"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o700))
		// macOS refuses names that are not UTF-8.
		if writeErr := os.WriteFile(filepath.Join(root, name), nil, 0o600); !errors.Is(writeErr, syscall.EILSEQ) {
			err = errors.Join(err, writeErr)
		}
	}
	t.Chdir(root)
	if err = errors.Join(err, os.Mkdir("empty", 0o700), os.Symlink(".", "loop/self"), os.Symlink("n/sub", "link"), syscall.Mkfifo("pipes/fifo", 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		input      string
		subfolders format.Subfolders
		want       string
	}{
		{input: "d", want: "d/a d/b"},
		{input: "d/b,d/a,d/b", want: "d/b d/a d/b"},
		{input: "d/*", want: "d/a d/b"},
		{input: "{n/f,d/{b,a}},n/z", want: "d/a d/b n/f n/z"},
		{input: "d/[!a]", want: "d/b"},
		{input: "d/[^b-z]", want: "d/a"},
		{input: "?/s**/g", want: "n/sub/g"},
		{input: "_p/q", want: "_p/q"},
		{input: "link/../f", want: "n/f"},
		{input: "o/a[1].txt", want: "o/a[1].txt"},
		{input: `o/a\[1\].*`, want: "o/a[1].txt"},
		{input: "o/x,y", want: "o/x,y"},
		{input: "o/c:d", want: "o/c:d"},
		{input: "file://" + root + "/d", want: "d/a d/b"},
		{input: "empty", want: ""},
		{input: "n", subfolders: format.ReadSubfolders, want: "n/f n/sub/g n/z"},
		{input: "n", subfolders: format.SkipSubfolders, want: "n/f n/z"},
		{input: "n", want: "error: n/sub is a folder inside an input folder"},
		{input: "d/_SUCCESS", want: "error: is hidden"},
		{input: "d,nowhere", want: "error: nowhere does not exist"},
		{input: "d/*.txt", want: "error: matches no files"},
		{input: "d/[a", want: "error: not a valid glob"},
		{input: "d,", want: "error: input d, does not exist, and as a list it has a comma too many"},
		{input: "pipes", want: "error: pipes/fifo is a pipe"},
		{input: "loop", subfolders: format.ReadSubfolders, want: "error: links back to"},
		{input: "hdfs://name/d", want: "error: hdfs:// is not supported"},
	} {
		files, err := format.List(local.Store{}, c.input, c.subfolders)
		var names []string
		for _, file := range files {
			_, name, _ := strings.Cut(file.Path, filepath.Base(root)+"/")
			names = append(names, name)
		}
		if message, fails := strings.CutPrefix(c.want, "error: "); fails && !strings.Contains(fmt.Sprint(err), message) ||
			!fails && (err != nil || strings.Join(names, " ") != c.want) {
			t.Errorf("%s gave %q, %v; want %s", c.input, names, err, c.want)
		}
	}
}

func TestSplitsFollowHadoopsRule(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		sizes                   []int64
		minSize, maxSize, block int64
		want                    string // lengths, in input order
	}{
		{[]int64{320, 10}, 0, math.MaxInt32, 128, "128 128 64 10"},
		{[]int64{129}, 0, math.MaxInt32, 128, "129"},
		{[]int64{110, 111}, 0, math.MaxInt32, 100, "110 100 11"},
		{[]int64{205}, 0, 100, 128, "100 105"},
		{[]int64{320}, 200, 100, 128, "200 120"},
		{[]int64{0, 1}, 0, math.MaxInt32, 128, "0 1"},
	} {
		var files []storage.Info
		for _, size := range c.sizes {
			files = append(files, storage.Info{Path: "/f", Size: size * mib})
		}
		splits, err := splitFiles(files, format.SplitSize(c.minSize*mib, c.maxSize*mib, c.block*mib))
		var got []string
		for _, split := range splits {
			got = append(got, fmt.Sprint(split.Length/mib))
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%+v gave %v, %v", c, got, err)
		}
	}
}

func TestSplitsThatAreRefused(t *testing.T) {
	for want, file := range map[string]storage.Info{"more than 5000000 maps": {Path: "/f", Size: 1 << 40}, ".xz files cannot be read": {Path: "/f.xz"}} {
		if _, err := splitFiles([]storage.Info{file}, 10); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWindowsIgnoreTheSplits(t *testing.T) {
	files := []storage.Info{{Path: "/a", Size: 1000}, {Path: "/b"}, {Path: "/c.gz", Size: 600}, {Path: "/d", Size: 400}}
	coarse, _ := splitFiles(files, 5000)
	fine, _ := splitFiles(files, 7)
	got := format.Windows(coarse, 8, 10)
	if fmt.Sprint(got) != "[/a:0+10 /a:250+10 /a:500+10 /a:750+10 /c.gz:0+30 /d:150+10]" || fmt.Sprint(got) != fmt.Sprint(format.Windows(fine, 8, 10)) {
		t.Fatalf("got %v", got)
	}
}
