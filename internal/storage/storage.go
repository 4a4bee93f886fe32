// Package storage is what a job needs of the place that holds its input and output.
//
// It has no rename, so that an object store can fit: files are written under a Stage, and the store
// publishes them in whatever way it has.
package storage

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"
)

// Store holds files under absolute, slash-separated paths, which may be URIs. It is safe for concurrent use.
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
	// MakeFolder makes a folder and those above it, except in a stage that is gone. It may exist already.
	MakeFolder(path string) error
	// Collect returns the files under dir, which another program may have written.
	Collect(dir string) ([]string, error)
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
	// Stamp tells a file from one that has taken its place with the same size and time.
	Stamp int64
	// BlockSize and Blocks are set where a file is spread over hosts.
	BlockSize int64
	Blocks    []Block
	// Unreadable, unless empty, says why Open would refuse the file.
	Unreadable string
}

// Block is the part of a file from Offset to the next block's.
type Block struct {
	Offset   int64
	Replicas []Replica
}

// Replica is a host that holds a block.
type Replica struct{ Host, Address, Rack string }

// NotAFileError is Collect's failure on a link, a pipe or a device.
type NotAFileError struct{ Path string }

func (e NotAFileError) Error() string { return e.Path + " is a link, a pipe or a device" }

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
	// Staged files need be durable only once they are published, so that no task waits for the disk.
	Staged bool
}

// PublishedName is a staged file's path in the output: that under the stage's Dir, less its first
// folder, which keeps attempts apart.
func PublishedName(stage Stage, file string) string {
	name := strings.TrimPrefix(file, stage.Dir()+"/")
	return name[strings.IndexByte(name, '/')+1:]
}

// Locate returns the one name of a path as the user wrote it.
func Locate(store Store, written string) (string, error) {
	resolved, err := store.Resolve(written)
	if err != nil {
		return "", err
	}
	if resolved, err = store.RealPath(resolved); err != nil {
		return "", fmt.Errorf("%s: %w", written, err)
	}
	return resolved, nil
}

// Read hands a whole file to use.
func Read(store Store, path string, use func(io.Reader) error) error {
	file, err := store.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return use(io.NewSectionReader(file, 0, math.MaxInt64))
}

// CopyTo writes a whole file to w.
func CopyTo(w io.Writer, store Store, path string) error {
	return Read(store, path, func(r io.Reader) error {
		_, err := io.CopyBuffer(struct{ io.Writer }{w}, r, make([]byte, 256<<10)) // hiding w's ReadFrom makes it use that
		return err
	})
}

// Stage is a place for files that readers of the output do not see.
type Stage interface {
	// Dir is the folder under which to create them.
	Dir() string
	// Keep tells of closed files that will likely be published, so that they can be made durable meanwhile.
	Keep(files []string)
	// Publish makes the output a folder of the given files, each under its PublishedName. Once a reader can
	// see the last one, all are whole and durable. If it fails, the output is as it was.
	// An output that exists is replaced if replace is set, and else gives fs.ErrExist.
	Publish(files []string, replace bool) error
	// Release removes all that was not published.
	Release() error
}
