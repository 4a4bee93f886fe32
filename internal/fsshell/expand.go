package fsshell

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rackfold/rackfold/internal/storage"
)

// expandAll reports the globs that match nothing, and gives the items of the other arguments.
func (c *call) expandAll(store storage.Editor, args []string) (all []item) {
	for _, arg := range args {
		items, err := expand(store, arg)
		c.report(err)
		all = append(all, items...)
	}
	return all
}

// each visits the items that exist, and reports the rest.
func (c *call) each(items []item, visit func(item) error) {
	for _, it := range items {
		if it.exists {
			c.report(visit(it))
		} else {
			c.report(about(it.name, errMissing))
		}
	}
}

// eachArgument takes no arguments to mean the working folder.
func (c *call) eachArgument(visit func(item) error) {
	if len(c.args) == 0 {
		c.args = []string{"."}
	}
	c.each(c.expandAll(c.Store, c.args), visit)
}

// In Hadoop's globs ** is the same as *, so it must not reach into folders.
var stars = regexp.MustCompile(`(\\.)|(\*)+`)

// expand gives a glob's matches by name. A path that exists as it is written is no glob.
func expand(store storage.Editor, written string) ([]item, error) {
	it, err := find(store, written)
	if err != nil {
		return nil, err
	}
	if it.exists || !strings.ContainsAny(written, `*?[{\`) {
		return []item{it}, nil
	}
	base, pattern := doublestar.SplitPattern(stars.ReplaceAllString(it.name, "$1$2"))
	if strings.HasSuffix(base, "://") {
		base += "/"
	}
	dir, err := find(store, base)
	if err != nil {
		return nil, err
	}
	names, err := doublestar.Glob(folderFS{item: dir}, pattern, doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, problem(fmt.Sprintf("Illegal file pattern: `%s'", written))
	}
	if err == nil && len(names) == 0 {
		err = errMissing
	}
	if err != nil {
		return nil, about(written, err)
	}
	slices.Sort(names)
	var matches []item
	for _, name := range slices.Compact(names) {
		match, err := dir.child(name)
		if err != nil {
			return nil, err
		}
		matches = append(matches, match)
	}
	return matches, nil
}

// folderFS is as much of an fs.FS as doublestar uses.
type folderFS struct {
	fs.FS
	item item
}

func (f folderFS) Stat(name string) (fs.FileInfo, error) {
	it, err := f.item.child(name)
	if err == nil && !it.exists {
		err = fs.ErrNotExist
	}
	return itemInfo{item: it}, err
}

func (f folderFS) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := f.item.child(name)
	if err != nil || !dir.isFolder() {
		return nil, err
	}
	children, err := dir.children()
	entries := make([]fs.DirEntry, len(children))
	for i, child := range children {
		entries[i] = fs.FileInfoToDirEntry(itemInfo{item: child})
	}
	return entries, err
}

type itemInfo struct {
	fs.FileInfo
	item item
}

func (i itemInfo) Name() string { return path.Base(i.item.Path) }
func (i itemInfo) IsDir() bool  { return i.item.isFolder() }

func (i itemInfo) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir
	}
	return 0
}
