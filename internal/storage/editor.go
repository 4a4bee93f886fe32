package storage

import (
	"io"
	"io/fs"
)

// Editor is a Store whose files can also be inspected and changed, which no task does.
type Editor interface {
	Store
	// Attributes follows links.
	Attributes(path string) (Attributes, error)
	// Write makes or replaces a file in a folder that exists. If it fails, a regular file is as it was.
	Write(path string, content func(io.Writer) error) error
	// Remove deletes a file, or a folder with all that it holds. Of a link it deletes only the link.
	Remove(path string) error
}

// Attributes are what a long listing shows beyond an Info.
type Attributes struct {
	Mode         fs.FileMode
	Owner, Group string
	Replication  int
}
