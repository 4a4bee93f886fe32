package fsshell

import (
	"errors"
	"slices"
)

// rm has no trash, like Hadoop by default, so -skipTrash changes nothing.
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
	if it.Path == "/" {
		return about(it.name, problem("Cannot delete the root directory"))
	}
	if err := it.store.Remove(it.Path); err != nil {
		return about(it.name, err)
	}
	return c.println("Deleted " + it.name)
}
