package fsshell

import (
	"io"
	"slices"

	"github.com/rackfold/rackfold/internal/storage"
)

func (c *call) getmerge() error {
	sources, destination := c.ends()
	var files []item
	c.each(c.expandAll(c.Store, sources), func(it item) error {
		if !it.isFolder() {
			files = append(files, it)
			return nil
		}
		children, err := it.children()
		files = append(files, slices.DeleteFunc(children, item.isFolder)...)
		return err
	})
	if c.status != 0 { // a merge of only some would pass for the whole
		return nil
	}
	if destination == pipe {
		return c.merge(c.Out, files)
	}
	target, err := find(c.Local, destination)
	if err != nil {
		return err
	}
	if target.isFolder() {
		return about(target.name, errFolder)
	}
	if err := c.Local.MakeFolder(storage.Dir(target.Path)); err != nil {
		return about(target.name, err)
	}
	// An earlier merge into the same folder is not one of the parts.
	files = slices.DeleteFunc(files, target.holds)
	return target.write(func(out io.Writer) error { return c.merge(out, files) })
}

func (c *call) merge(out io.Writer, files []item) error {
	for _, file := range files {
		if err := file.copyTo(out); err != nil {
			return err
		}
		if c.flags["-nl"] && (file.Size > 0 || !c.flags["-skip-empty-file"]) {
			if _, err := io.WriteString(out, "\n"); err != nil {
				return err
			}
		}
	}
	return nil
}
