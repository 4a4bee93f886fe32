package fsshell

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/rackfold/rackfold/internal/storage"
)

// pipe stands for standard input or output, in place of a local path.
const pipe = "-"

// ends takes a lone argument as a source for the working folder.
func (c *call) ends() (sources []string, destination string) {
	if last := len(c.args) - 1; last > 0 {
		return c.args[:last], c.args[last]
	}
	return c.args, "."
}

func (c *call) put() error {
	sources, destination := c.ends()
	if len(sources) > 1 || sources[0] != pipe {
		return c.copyAll(c.expandAll(c.Local, sources), c.Store, destination)
	}
	target, err := findTarget(c.Store, destination, 1)
	if err != nil {
		return err
	}
	if err := c.mayWrite(target); err != nil {
		return err
	}
	return target.write(func(out io.Writer) error {
		_, err := io.Copy(out, c.In)
		return err
	})
}

func (c *call) get() error {
	sources, destination := c.ends()
	if destination == pipe {
		c.args = sources
		return c.cat()
	}
	return c.copyAll(c.expandAll(c.Store, sources), c.Local, destination)
}

// findTarget checks that a destination can take that many sources.
func findTarget(store storage.Editor, written string, sources int) (item, error) {
	matches, err := expand(store, written)
	if err != nil { // a new file's name may look like a glob
		it, err := find(store, written)
		if err != nil {
			return item{}, err
		}
		matches = []item{it}
	}
	switch target := matches[0]; {
	case len(matches) > 1:
		return item{}, about(written, problem("Too many matches"))
	case target.isFolder():
		return target, nil
	case sources > 1 && target.exists:
		return item{}, about(written, errNotFolder)
	case sources > 1:
		return item{}, about(written, errMissing)
	case strings.HasSuffix(written, "/"):
		return item{}, missingParent(written, target)
	default:
		return target, target.needParent()
	}
}

func (c *call) copyAll(sources []item, store storage.Editor, destination string) error {
	target, err := findTarget(store, destination, len(sources))
	if err != nil {
		return err
	}
	c.each(sources, func(source item) error {
		if target.isFolder() {
			return c.copyInto(source, target)
		}
		return c.copyAs(source, target)
	})
	return nil
}

func (c *call) copyInto(source, folder item) error {
	target, err := folder.child(path.Base(source.Path))
	if err != nil {
		return err
	}
	return c.copyAs(source, target)
}

func (c *call) copyAs(source, target item) error {
	if !source.isFolder() {
		// Through a link, writing the target would empty the source.
		if err := c.mayWrite(target); err != nil || source.holds(target) {
			return err
		}
		return target.write(source.copyTo)
	}
	switch {
	case target.exists && !target.isFolder():
		return about(target.name, errExists)
	case source.holds(target) && target.holds(source):
		return fmt.Errorf("`%s' to `%s': are identical", source.name, target.name)
	case source.holds(target):
		return fmt.Errorf("`%s' to `%s': is a subdirectory of itself", source.name, target.name)
	}
	if err := target.store.MakeFolder(target.Path); err != nil {
		return about(target.name, err)
	}
	children, err := source.children()
	c.each(children, func(child item) error { return c.copyInto(child, target) })
	return err
}

func (c *call) mayWrite(target item) error {
	switch {
	case target.isFolder():
		return about(target.name, errFolder)
	case target.exists && !c.flags["-f"]:
		return about(target.name, errExists)
	}
	return nil
}
