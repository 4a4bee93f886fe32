package fsshell

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/rackfold/rackfold/internal/storage"
)

// An item is a path in a store, which may not exist.
type item struct {
	storage.Info
	store  storage.Editor
	name   string // as it is shown: relative, absolute or a URI, like the argument that it came from
	exists bool
}

var uriStart = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*))?/`)

// find takes a path as the user wrote it.
func find(store storage.Editor, written string) (item, error) {
	resolved, err := store.Resolve(written)
	if err != nil {
		return item{}, err
	}
	name := path.Clean(written)
	// A folder may be called "a:", and then the path still ends with all that was written.
	if uri := uriStart.FindStringSubmatch(written); uri != nil && !strings.HasSuffix(resolved, "/"+name) {
		_, inside := storage.Split(resolved)
		name = uri[1] + "://" + uri[2] + inside
	}
	return stat(store, resolved, name)
}

func stat(store storage.Editor, resolved, name string) (item, error) {
	info, err := store.Stat(resolved)
	if isAbsent(err) {
		return item{storage.Info{Path: resolved}, store, name, false}, nil
	}
	return item{info, store, name, true}, about(name, err)
}

func (it item) isFolder() bool { return it.Kind == storage.Folder }

func (it item) nameOf(child string) string {
	if it.name == "." {
		return child
	}
	return strings.TrimSuffix(it.name, "/") + "/" + child
}

func (it item) child(name string) (item, error) {
	return stat(it.store, storage.Join(it.Path, name), it.nameOf(name))
}

// parent is named in full, since it appears only in errors.
func (it item) parent() (item, error) {
	return stat(it.store, storage.Dir(it.Path), storage.Qualified(storage.Dir(it.Path)))
}

// needParent refuses to make a file in a folder that is not there.
func (it item) needParent() error {
	parent, err := it.parent()
	if err == nil && !parent.isFolder() {
		return missingParent(it.name, it)
	}
	return err
}

func missingParent(name string, it item) error {
	return about(name, fmt.Errorf("%w: `%s'", errMissing, storage.Qualified(it.Path)))
}

func (it item) children() ([]item, error) {
	infos, err := it.store.List(it.Path)
	children := make([]item, len(infos))
	for i, info := range infos {
		children[i] = item{info, it.store, it.nameOf(path.Base(info.Path)), true}
	}
	return children, about(it.name, err)
}

// read hands a file's bytes to use.
func (it item) read(use func(io.Reader) error) error {
	if it.isFolder() {
		return about(it.name, errFolder)
	}
	file, err := it.store.Open(it.Path)
	if err != nil {
		return about(it.name, err)
	}
	// A pipe, such as that of the shell's <(...), can be read only in sequence.
	in, ok := file.(io.Reader)
	if !ok {
		in = bufio.NewReaderSize(io.NewSectionReader(file, 0, it.Size), 256<<10)
	}
	return about(it.name, errors.Join(use(in), file.Close()))
}

func (it item) copyTo(out io.Writer) error {
	return it.read(func(in io.Reader) error {
		_, err := io.Copy(out, in)
		return err
	})
}

func (it item) write(content func(io.Writer) error) error {
	return about(it.name, it.store.Write(it.Path, content))
}

// holds says whether other is this very path, or lies below it, by whatever links.
func (it item) holds(other item) bool {
	outer, err := it.store.RealPath(it.Path)
	inner, otherErr := other.store.RealPath(other.Path)
	return err == nil && otherErr == nil &&
		strings.HasPrefix(inner+"/", strings.TrimSuffix(outer, "/")+"/")
}
