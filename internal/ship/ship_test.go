package ship

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// workIn moves to a new folder of files, each of which holds its own name.
func workIn(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(name), 0o644))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func ship(list string, archive bool) error {
	files, err := Parse(list, archive)
	if err != nil {
		return err
	}
	return Localize(files, "task")
}

func TestParse(t *testing.T) {
	dir := workIn(t, "a", "b", "d/c", "x,y", "n#1", "5%", "p%20q", "p q", "s t", "c:d")
	for list, want := range map[string][]string{
		"a,d/c,":                        {"a>a", "d/c>c"},
		"a#x,b#y":                       {"a>x", "b>y"},
		"a#x,b":                         {"a>x", "b>b"},
		"d/,a#":                         {"d>d", "a>a"},
		"a,x,y,x,y#z":                   {"a>a", "x,y>x,y", "x,y>z"},
		"n#1,n#1#m":                     {"n#1>n#1", "n#1>m"},
		"5%,p%20q,s t,s%20t#u,c:d":      {"5%>5%", "p%20q>p%20q", "s t>s t", "s t>u", "c:d>c:d"},
		"file://" + dir + "/s%20t#u":    {"s t>u"},
		"file:" + dir + "/a":            {"a>a"},
		"file://localhost" + dir + "/a": {"a>a"},
	} {
		files, err := Parse(list, false)
		var got []string
		for _, file := range files {
			got = append(got, strings.TrimPrefix(file.Path, dir+"/")+">"+file.Link)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", list, got, err, want)
		}
	}
	for list, want := range map[string]string{
		"a,gone#x,b": "gone", "a#x/y": "no slash", "a#..": "no slash", "": "no file", "s3a://bucket/a": "s3a",
	} {
		_, err := Parse(list, false)
		wantError(t, err, want)
	}
	if _, err := Parse("gone", false); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want fs.ErrNotExist", err)
	}
}

func TestLocalizeCopies(t *testing.T) {
	workIn(t, "a", "d/e/f", "plain.zip")
	must(t, os.Symlink("../a", "d/link"))
	must(t, os.Symlink("gone", "d/broken"))
	must(t, os.Symlink("..", "d/e/loop"))
	must(t, ship("a,./a,a#b,d,plain.zip,.#all", false))
	for path, want := range map[string]string{"a": "a", "b": "a", "d/e/f": "d/e/f", "d/link": "a", "plain.zip": "plain.zip", "all/a": "a"} {
		wantContent(t, "task/"+path, want)
	}
	for path, want := range map[string]fs.FileMode{"a": 0o500, "d/e/f": 0o500, "d/e": fs.ModeDir | 0o700} {
		if info, err := os.Lstat("task/" + path); err != nil || info.Mode() != want {
			t.Errorf("%s: got %v, %v; want mode %v", path, info, err, want)
		}
	}
}

func TestLocalizeRefusesTwoFilesUnderOneLink(t *testing.T) {
	workIn(t, "a", "d/a")
	wantError(t, ship("a,d/a", false), "d/a#other")
}
