package fsshell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/storage"
)

func (c *call) rm() error {
	var all []item
	for _, arg := range c.args {
		items, err := expand(c.Store, arg)
		if !c.flags["-f"] || !errors.Is(err, errMissing) {
			c.report(err)
		}
		all = append(all, items...)
	}
	c.each(slices.DeleteFunc(all, func(it item) bool { return !it.exists && c.flags["-f"] }), c.remove)
	return nil
}

func (c *call) remove(it item) error {
	if it.isFolder() && !c.flags["-r"] && !c.flags["-R"] {
		return about(it.name, errFolder)
	}
	if storage.Dir(it.Path) == it.Path {
		return about(it.name, problem("Cannot delete the root directory"))
	}
	if files := c.table.HDFS(it.Path); files != nil && !c.flags["-skipTrash"] {
		minutes := strings.TrimSpace(c.table.Settings["fs.trash.interval"])
		if moved, err := files.Trash(it.Path, minutes != "" && minutes != "0"); err != nil {
			return about(it.name, err)
		} else if moved != "" {
			return c.println(fmt.Sprintf("Moved: '%s' to trash at: %s", it.Path, moved))
		}
	}
	if err := it.store.Remove(it.Path); err != nil {
		return about(it.name, err)
	}
	return c.println("Deleted " + it.name)
}
