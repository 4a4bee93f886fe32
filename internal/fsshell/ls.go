package fsshell

import (
	"fmt"
	"io/fs"
	"strconv"

	"github.com/rackfold/rackfold/internal/storage"
)

// A listing's columns only ever widen, as Hadoop's do.
type listing struct {
	*call
	ownerWidth, groupWidth, sizeWidth int
}

func (c *call) ls() error {
	l := &listing{call: c, sizeWidth: 10}
	c.eachArgument(func(it item) error {
		if it.isFolder() && !c.flags["-d"] {
			return l.printFolder(it)
		}
		return l.print([]item{it})
	})
	return nil
}

func (l *listing) printFolder(folder item) error {
	children, err := folder.children()
	if len(children) > 0 && !l.flags["-R"] && !l.flags["-C"] {
		err = l.println(fmt.Sprintf("Found %d items", len(children)))
	}
	if err != nil {
		return err
	}
	return l.print(children)
}

func (l *listing) print(items []item) error {
	attributes := make([]*storage.Attributes, len(items))
	for i, it := range items {
		a, err := it.store.Attributes(it.Path)
		if err != nil {
			l.report(about(it.name, err))
			continue
		}
		attributes[i] = &a
		l.ownerWidth, l.groupWidth = max(l.ownerWidth, len(a.Owner)), max(l.groupWidth, len(a.Group))
		l.sizeWidth = max(l.sizeWidth, len(strconv.FormatInt(it.Size, 10)))
	}
	for i, it := range items {
		if attributes[i] == nil {
			continue
		}
		if err := l.println(l.line(it, *attributes[i])); err != nil {
			return err
		}
		if it.isFolder() && l.flags["-R"] && !l.flags["-d"] {
			l.report(l.printFolder(it))
		}
	}
	return nil
}

func (l *listing) line(it item, a storage.Attributes) string {
	if l.flags["-C"] {
		return it.name
	}
	mode, copies := []byte(a.Mode.Perm().String()), strconv.Itoa(a.Replication)
	if it.isFolder() {
		mode[0], copies = 'd', "-"
	}
	if a.Mode&fs.ModeSticky != 0 {
		mode[len(mode)-1] = "Tt"[a.Mode&1]
	}
	return fmt.Sprintf("%s %3s %-*s %-*s %*s %s %s", mode, copies, l.ownerWidth, a.Owner, l.groupWidth, a.Group,
		l.sizeWidth, l.size(it.Size), it.Modified.Format("2006-01-02 15:04"), it.name)
}
