package local

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/rackfold/rackfold/internal/storage"
)

// Editor implements storage.Editor. It hides the checksum files that Hadoop keeps beside local files, and
// drops one whose file changes, since Hadoop would then refuse to read that file.
type Editor struct {
	Store
	// Private gives new files to their owner alone.
	Private        bool
	owners, groups sync.Map // names by id
}

func checksumOf(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".crc")
}

// List leaves out checksum files and broken links, as Hadoop does.
func (e *Editor) List(dir string) ([]storage.Info, error) {
	infos, err := e.Store.List(dir)
	return slices.DeleteFunc(infos, func(info storage.Info) bool {
		checksum, _ := filepath.Match(".*.crc", filepath.Base(info.Path))
		return checksum || info.Kind == storage.Other && info.Modified.IsZero()
	}), err
}

// Attributes implements storage.Editor.
func (e *Editor) Attributes(path string) (storage.Attributes, error) {
	info, err := os.Stat(path)
	if err != nil {
		return storage.Attributes{}, err
	}
	ids := info.Sys().(*syscall.Stat_t)
	return storage.Attributes{
		Mode:        info.Mode(),
		Owner:       nameOf(ids.Uid, &e.owners, user.LookupId, func(u *user.User) string { return u.Username }),
		Group:       nameOf(ids.Gid, &e.groups, user.LookupGroupId, func(g *user.Group) string { return g.Name }),
		Replication: 1,
	}, nil
}

// nameOf gives the number of an id that has no name.
func nameOf[T any](id uint32, known *sync.Map, lookUp func(string) (T, error), name func(T) string) string {
	if text, ok := known.Load(id); ok {
		return text.(string)
	}
	text := strconv.FormatUint(uint64(id), 10)
	if found, err := lookUp(text); err == nil {
		text = name(found)
	}
	known.Store(id, text)
	return text
}

// Write implements storage.Editor.
func (e *Editor) Write(path string, content func(io.Writer) error) error {
	// A rename would replace a link or a device, such as /dev/stdout, where the user means to write to it.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
		if err != nil {
			return err
		}
		return errors.Join(content(file), file.Close(), dropChecksum(path))
	}
	// Jobs pass over a name that starts with a dot.
	partial := filepath.Join(filepath.Dir(path), "._COPYING_"+rand.Text())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, map[bool]fs.FileMode{false: 0o666, true: 0o600}[e.Private])
	if err != nil {
		return err
	}
	if err = errors.Join(content(file), file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return dropChecksum(path)
}

// Remove implements storage.Editor.
func (*Editor) Remove(path string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return dropChecksum(path)
}

func dropChecksum(path string) error {
	if info, err := os.Lstat(checksumOf(path)); err == nil && info.Mode().Type() != fs.ModeDir {
		return os.Remove(checksumOf(path))
	}
	return nil
}
