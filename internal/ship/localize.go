package ship

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

const (
	fileMode = 0o500 // as on Hadoop: tasks share the file, and may run it
	// Unlike Hadoop's, folders stay writable: else only root could remove what they hold.
	folderMode = 0o700
)

// Localize makes dir, and in it a copy of each file under its link. Archives are unpacked.
func Localize(files []File, dir string) error {
	files, err := distinct(files)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is written through it
	self, err := root.Stat(".")
	if err != nil {
		return err
	}
	for _, file := range files {
		if read := file.unpacker(); read != nil {
			if err := unpack(root, file, read); err != nil {
				return fmt.Errorf("cannot unpack %s: %w", file.Path, err)
			}
		} else if err := copyTree(root, file.Link, file.Path, []fs.FileInfo{self}); err != nil {
			return fmt.Errorf("cannot ship %s: %w", file.Path, err)
		}
	}
	return nil
}

// distinct drops repeats, and refuses two meanings for one link.
func distinct(files []File) ([]File, error) {
	var kept []File
	for _, file := range files {
		if err := file.checkLink(); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(kept, func(other File) bool { return other.Link == file.Link })
		if i < 0 {
			kept = append(kept, file)
		} else if !kept[i].sameAs(file) {
			return nil, fmt.Errorf("%s and %s would both be %q in the task's folder: give one another name, as in %s#other",
				kept[i].Path, file.Path, file.Link, file.Path)
		}
	}
	return kept, nil
}

func (f File) sameAs(other File) bool {
	a, _ := os.Stat(f.Path) // the copy reports a missing one
	b, _ := os.Stat(other.Path)
	return (f.Path == other.Path || os.SameFile(a, b)) && (f.unpacker() == nil) == (other.unpacker() == nil)
}

// copyTree follows links, as Hadoop does. It leaves out the folders in skip, which would never end: the
// copy itself, and those that a link leads back to.
func copyTree(root *os.Root, name, source string, skip []fs.FileInfo) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		in, err := os.Open(source)
		if err != nil {
			return err
		}
		return errors.Join(writeFile(root, name, in), in.Close())
	case !info.IsDir():
		return fmt.Errorf("%s is neither a file nor a folder: save its content in a file", source)
	case slices.ContainsFunc(skip, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
		return nil
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	if err := root.Mkdir(name, folderMode); err != nil {
		return err
	}
	for _, entry := range entries {
		err := copyTree(root, path.Join(name, entry.Name()), filepath.Join(source, entry.Name()), append(skip, info))
		// A broken link, such as an editor's lock, is no reason to fail a job.
		if err != nil && (entry.Type() != fs.ModeSymlink || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}

// writeFile makes a new file, so it never writes through a link of that name.
func writeFile(root *os.Root, name string, content io.Reader) error {
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close())
}
