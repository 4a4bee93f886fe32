// Package storage is what a job needs of the place that holds its input and output.
//
// It has no rename, so that an object store can fit: files are written under a Stage, and the store
// publishes them in whatever way it has.
package storage

import (
	"io"
	"strings"
	"time"
)

// Store holds files under absolute, slash-separated paths. It is safe for concurrent use.
// A missing file gives an error that matches fs.ErrNotExist.
type Store interface {
	// Resolve turns a path as the user wrote it into an absolute one.
	Resolve(path string) (string, error)
	// Stat follows links.
	Stat(path string) (Info, error)
	// List returns a folder's entries by name. It follows links, and gives a broken one as Other.
	List(dir string) ([]Info, error)
	// RealPath returns the one name of a path, free of links. The path need not exist.
	RealPath(path string) (string, error)
	Open(path string) (File, error)
	// Create makes a new file, and its folders if they are missing, except in a stage that is gone.
	// Close makes it durable.
	Create(path string, options CreateOptions) (io.WriteCloser, error)
	// Stage reserves the right to publish dir. It fails while another run has it, and clears what a
	// dead one left.
	Stage(dir string) (Stage, error)
	// Unstage clears, if it can, what a dead run staged for dir.
	Unstage(dir string)
}

// Kind is what a path names.
type Kind uint8

// Other is a pipe, a device or a broken link.
const (
	Regular Kind = iota
	Folder
	Other
)

// Info describes a path.
type Info struct {
	Path     string
	Kind     Kind
	Size     int64
	Modified time.Time
}

// File is open for reading.
type File interface {
	io.ReaderAt
	io.Closer
}

// CreateOptions are wishes that a store follows if it can.
type CreateOptions struct {
	Replication int // 0 for the store's default
	// Temporary files need not survive a crash, and their folder must exist.
	Temporary bool
}

// PublishedName is a staged file's path in the output: that under the stage's Dir, less its first
// folder, which keeps attempts apart.
func PublishedName(stage Stage, file string) string {
	name := strings.TrimPrefix(file, stage.Dir()+"/")
	return name[strings.IndexByte(name, '/')+1:]
}

// Stage is a place for files that readers of the output do not see.
type Stage interface {
	// Dir is the folder under which to create them.
	Dir() string
	// Publish makes the output a folder of the given files, each under its PublishedName. Once a reader can
	// see the last one, all are whole and durable. If it fails, the output is as it was.
	// An output that exists is replaced if replace is set, and else gives fs.ErrExist.
	Publish(files []string, replace bool) error
	// Release removes all that was not published.
	Release() error
}
