package fsshell

import (
	"fmt"
	"math"
	"strconv"
)

// usage is the bytes under a path, and what they take with all their copies.
type usage struct{ size, stored int64 }

func (c *call) du() error {
	type row struct{ size, stored, name string }
	var rows []row
	var sizeWidth, storedWidth int
	addRow := func(it item) error {
		var total usage
		if err := total.add(it); err != nil {
			return err
		}
		r := row{c.size(total.size), c.size(total.stored), it.name}
		rows, sizeWidth, storedWidth = append(rows, r), max(sizeWidth, len(r.size)), max(storedWidth, len(r.stored))
		return nil
	}
	c.eachArgument(func(it item) error {
		if !it.isFolder() || c.flags["-s"] {
			return addRow(it)
		}
		children, err := it.children()
		c.each(children, addRow)
		return err
	})
	for _, r := range rows {
		if err := c.println(fmt.Sprintf("%-*s  %-*s  %s", sizeWidth, r.size, storedWidth, r.stored, r.name)); err != nil {
			return err
		}
	}
	return nil
}

func (u *usage) add(it item) error {
	if !it.isFolder() {
		attributes, err := it.store.Attributes(it.Path)
		u.size += it.Size
		u.stored += it.Size * int64(attributes.Replication)
		return about(it.name, err)
	}
	children, err := it.children()
	for _, child := range children {
		if err := u.add(child); err != nil {
			return err
		}
	}
	return err
}

func (c *call) size(bytes int64) string {
	if c.flags["-h"] {
		return humanSize(bytes)
	}
	return strconv.FormatInt(bytes, 10)
}

// humanSize leaves out the decimal only for an exact multiple, and rounds halves up, as Java does.
func humanSize(bytes int64) string {
	if bytes < 1024 {
		return strconv.FormatInt(bytes, 10)
	}
	for unit, prefixes := int64(1024), "KMGTPE"; ; unit, prefixes = unit*1024, prefixes[1:] {
		switch rounded := math.Round(float64(bytes)/float64(unit)*10) / 10; {
		case rounded >= 1024:
		case bytes%unit == 0:
			return fmt.Sprintf("%d %c", bytes/unit, prefixes[0])
		default:
			return fmt.Sprintf("%.1f %c", rounded, prefixes[0])
		}
	}
}
