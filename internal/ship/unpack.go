package ship

import (
	"archive/tar"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// unpack makes a folder of the archive. The folder is a root of its own, so no member can reach past it,
// not even to another shipped file.
func unpack(parent *os.Root, file File, read archiveReader) error {
	archive, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer archive.Close() //nolint:errcheck // only read
	if err := parent.Mkdir(file.Link, folderMode); err != nil {
		return err
	}
	root, err := parent.OpenRoot(file.Link)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is written through it
	return read(archive, func(m member) error {
		if err := extract(root, m); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		return nil
	})
}

func extract(root *os.Root, m member) error {
	name := memberPath(m.name)
	if !filepath.IsLocal(name) {
		return errors.New("it lies outside the archive's folder")
	}
	switch m.kind {
	case tar.TypeDir:
		return root.MkdirAll(name, folderMode)
	case tar.TypeSymlink: // wherever it points: a venv's python is a link to the system's
		return replace(root, name, func() error { return root.Symlink(m.target, name) })
	case tar.TypeLink:
		if memberPath(m.target) == name { // tar was given the file twice
			return nil
		}
		return replace(root, name, func() error { return root.Link(memberPath(m.target), name) })
	case tar.TypeReg, tar.TypeGNUSparse:
		if err := replace(root, name, func() error { return writeFile(root, name, m.content) }); err != nil {
			return err
		}
		return root.Chtimes(name, m.modified, m.modified) // Python judges its compiled files by it
	}
	return nil // devices, pipes and the archive's own notes
}

// memberPath drops a leading slash, as tar does.
func memberPath(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

// replace lets a later member of the same name win, as in an archive that was appended to.
func replace(root *os.Root, name string, create func() error) error {
	if err := root.MkdirAll(path.Dir(name), folderMode); err != nil {
		return err
	}
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return create()
}
