package ship

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// tarOf takes "file", "link -> target" and "hard link => target". A file holds its own name.
func tarOf(t *testing.T, members ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, m := range members {
		if name, target, ok := strings.Cut(m, " -> "); ok {
			must(t, w.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}))
		} else if name, target, ok := strings.Cut(m, " => "); ok {
			must(t, w.WriteHeader(&tar.Header{Typeflag: tar.TypeLink, Name: name, Linkname: target}))
		} else {
			must(t, w.WriteHeader(&tar.Header{Name: m, Size: int64(len(m))}))
			_, err := w.Write([]byte(m))
			must(t, err)
		}
	}
	must(t, w.Close())
	return out.Bytes()
}

func zipOf(t *testing.T, members ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m}
		if name, target, ok := strings.Cut(m, " -> "); ok {
			header.Name, m = name, target
			header.SetMode(fs.ModeSymlink)
		}
		content, err := w.CreateHeader(header)
		must(t, err)
		_, err = content.Write([]byte(m))
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func gzipped(t *testing.T, data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	must(t, err)
	must(t, w.Close())
	return out.Bytes()
}

func shipArchive(t *testing.T, name string, data []byte) error {
	workIn(t, "outside/kept")
	must(t, os.WriteFile(name, data, 0o644))
	return ship(name+"#env", true)
}

func TestUnpack(t *testing.T) {
	members := []string{"lib/a", "lib/a", "lib64 -> lib", "bin/python -> /no/such/python"}
	tarred, zipped := tarOf(t, members...), zipOf(t, members...)
	for name, data := range map[string][]byte{
		"e.tar": tarred, "e.tar.gz": gzipped(t, tarred), "E.TGZ": gzipped(t, tarred), "e.Zip": zipped, "e.jar": zipped,
	} {
		must(t, shipArchive(t, name, data))
		wantContent(t, "task/env/lib64/a", "lib/a")
		if target, err := os.Readlink("task/env/bin/python"); target != "/no/such/python" {
			t.Errorf("%s: python leads to %q, %v", name, target, err)
		}
	}
	must(t, shipArchive(t, "e.tar", tarOf(t, "./a", "b => ./a")))
	wantContent(t, "task/env/b", "./a")
	must(t, shipArchive(t, "e.tar.xz", []byte("as it is")))
	wantContent(t, "task/env", "as it is")
}

func TestUnpackStaysInItsFolder(t *testing.T) {
	for _, data := range [][]byte{
		tarOf(t, "../../outside/kept"),
		tarOf(t, "../beside"),
		tarOf(t, "up -> ../../outside", "up/kept"),
		tarOf(t, "hard => ../../outside/kept"),
	} {
		wantError(t, shipArchive(t, "bad.tar", data), "bad.tar")
		wantContent(t, "outside/kept", "outside/kept")
	}
	wantError(t, shipArchive(t, "bad.zip", zipOf(t, "../beside")), "outside the archive's folder")
	must(t, shipArchive(t, "e.tar", tarOf(t, "a -> ../../outside/kept", "a")))
	wantContent(t, "outside/kept", "outside/kept")
}

func TestUnpackNamesACorruptArchive(t *testing.T) {
	whole := gzipped(t, tarOf(t, "a"))
	for name, data := range map[string][]byte{
		"cut.tgz": whole[:len(whole)-4], "text.tar": []byte("no archive"), "text.zip": []byte("no archive"), "empty.tgz": nil,
	} {
		wantError(t, shipArchive(t, name, data), name)
	}
}

func FuzzUnpackStaysInItsFolder(f *testing.F) {
	f.Add("lib/a,lib64 -> lib,lib64/b,c => lib/a")
	f.Add("up -> ..,up/kept")
	f.Add("a -> ../kept,b => a,b,/a/../../kept")
	// The writers refuse the first two. Without the rest, a broken guard could reach past the test's folder.
	unfit := regexp.MustCompile(`[^ -~]|/( |,|$)|> +/|(\.\..*){4}`)
	f.Fuzz(func(t *testing.T, list string) {
		if len(list) > 100 || unfit.MatchString(list) {
			return
		}
		members := strings.Split(list, ",")
		for name, data := range map[string][]byte{"e.tar": tarOf(t, members...), "e.zip": zipOf(t, members...)} {
			dir := workIn(t, "a/b/task/kept")
			t.Chdir("a/b")
			must(t, os.WriteFile(name, data, 0o644))
			_ = ship(name+"#env", true) // it may be refused
			must(t, errors.Join(os.Remove(name), os.RemoveAll("task/env")))
			wantContent(t, "task/kept", "a/b/task/kept")
			for path := "a/b/task/kept"; path != "."; path = filepath.Dir(path) {
				must(t, os.Remove(filepath.Join(dir, path))) // which fails if a folder has gained anything
			}
			must(t, os.Remove(dir))
		}
	})
}
