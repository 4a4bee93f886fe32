// Package storagetest is the tests that every storage.Store must pass.
package storagetest

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/storage"
)

// Run tests a store, under folders that newDir makes.
func Run(t *testing.T, store storage.Store, newDir func(*testing.T) string) {
	for name, test := range map[string]func(suite){
		"files read back":                    suite.readBack,
		"publishing is all or nothing":       suite.publish,
		"an output is kept unless asked":     suite.replace,
		"one output has one stage at a time": suite.exclusive,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, store, newDir(t)}) })
	}
}

type suite struct {
	*testing.T
	store storage.Store
	dir   string
}

func (s suite) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) write(file, text string) string {
	w, err := s.store.Create(file, storage.CreateOptions{})
	s.check(err)
	_, err = io.WriteString(w, text)
	s.check(errors.Join(err, w.Close()))
	return file
}

// expect compares a folder's entries, as name=text with spaces between.
func (s suite) expect(dir, want string) {
	s.Helper()
	entries, err := s.store.List(dir)
	s.check(err)
	var got []string
	for _, entry := range entries {
		text := []byte("/")
		if entry.Kind == storage.Regular {
			file, err := s.store.Open(entry.Path)
			s.check(err)
			text, err = io.ReadAll(io.NewSectionReader(file, 0, entry.Size))
			s.check(errors.Join(err, file.Close()))
		}
		got = append(got, path.Base(entry.Path)+"="+string(text))
	}
	if strings.Join(got, " ") != want {
		s.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func (s suite) stage() storage.Stage {
	stage, err := s.store.Stage(s.dir + "/out")
	s.check(err)
	return stage
}

func (s suite) readBack() {
	s.write(s.dir+"/b", "2")
	s.write(s.dir+"/c/d", "3")
	s.write(s.dir+"/a", "")
	if _, err := s.store.Create(s.dir+"/b", storage.CreateOptions{}); !errors.Is(err, fs.ErrExist) {
		s.Errorf("creating a file twice gave %v", err)
	}
	s.expect(s.dir, "a= b=2 c=/")
}

func (s suite) publish() {
	stage := s.stage()
	files := []string{s.write(stage.Dir()+"/1/part", "kept"), s.write(stage.Dir()+"/_SUCCESS", "")}
	s.write(stage.Dir()+"/2/part", "a losing attempt's")
	if _, err := s.store.Stat(s.dir + "/out"); !errors.Is(err, fs.ErrNotExist) {
		s.Errorf("before publishing, the output gave %v", err)
	}
	s.check(errors.Join(stage.Publish(files, false), stage.Release()))
	s.expect(s.dir+"/out", "_SUCCESS= part=kept")
	s.expect(s.dir, "out=/")
}

func (s suite) replace() {
	s.write(s.dir+"/out/old", "1")
	stage := s.stage()
	if err := stage.Publish([]string{s.write(stage.Dir()+"/new", "2")}, false); !errors.Is(err, fs.ErrExist) {
		s.Errorf("got %v", err)
	}
	s.check(stage.Release())
	s.expect(s.dir+"/out", "old=1")
	stage = s.stage()
	s.check(errors.Join(stage.Publish([]string{s.write(stage.Dir()+"/new", "2")}, true), stage.Release()))
	s.expect(s.dir+"/out", "new=2")
	s.expect(s.dir, "out=/")
}

func (s suite) exclusive() {
	stage := s.stage()
	s.write(stage.Dir()+"/part", "live")
	if _, err := s.store.Stage(s.dir + "/out"); err == nil {
		s.Error("a second stage was granted")
	}
	s.store.Unstage(s.dir + "/out")
	s.expect(stage.Dir(), "part=live")
	s.check(stage.Release())
	s.expect(s.dir, "")
}
