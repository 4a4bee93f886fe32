package fsshell

import "io"

func (c *call) mkdir() error {
	for _, it := range c.expandAll(c.Store, c.args) {
		c.report(makeFolder(it, c.flags["-p"]))
	}
	return nil
}

func makeFolder(it item, withParents bool) error {
	parent, err := it.parent()
	switch {
	case err != nil:
		return err
	case it.isFolder() && !withParents:
		return about(it.name, errExists)
	case it.exists && !it.isFolder():
		return about(it.name, errNotFolder)
	case !parent.exists && !withParents:
		return about(parent.name, errMissing)
	case parent.exists && !parent.isFolder():
		return problem("Parent path is not a directory: " + parent.name)
	}
	return about(it.name, it.store.MakeFolder(it.Path))
}

func (c *call) touchz() error {
	for _, it := range c.expandAll(c.Store, c.args) {
		c.report(makeEmpty(it))
	}
	return nil
}

func makeEmpty(it item) error {
	if it.isFolder() {
		return about(it.name, errFolder)
	}
	if it.Size > 0 {
		return about(it.name, problem("Not a zero-length file"))
	}
	if err := it.needParent(); err != nil {
		return err
	}
	return it.write(func(io.Writer) error { return nil })
}
