package fsshell

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rackfold/rackfold/internal/record/format"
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

// expand gives a glob's matches by name. A path that exists as it is written is no glob.
func expand(store storage.Editor, written string) ([]item, error) {
	it, err := find(store, written)
	if err != nil {
		return nil, err
	}
	if it.exists || !format.IsGlob(written) {
		return []item{it}, nil
	}
	found, err := format.Glob(store, written)
	if errors.Is(err, format.ErrBadGlob) {
		return nil, problem(fmt.Sprintf("Illegal file pattern: `%s'", written))
	}
	if err == nil && len(found) == 0 {
		err = errMissing
	}
	if err != nil {
		return nil, about(written, err)
	}
	// The matches are shown as the folder before the pattern was written.
	base, _ := doublestar.SplitPattern(it.name)
	if strings.HasSuffix(base, "://") {
		base += "/"
	}
	dir, err := find(store, base)
	matches := make([]item, len(found))
	for i, info := range found {
		matches[i] = item{info, store, dir.nameOf(strings.TrimPrefix(info.Path, strings.TrimSuffix(dir.Path, "/")+"/")), true}
	}
	return matches, err
}
