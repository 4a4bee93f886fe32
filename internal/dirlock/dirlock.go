// Package dirlock marks a temporary folder as in use for as long as its owner lives. The system drops
// the lock however the owner ends, so a folder that can be locked is safe to remove.
package dirlock

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const maxRemovals = 10

// ErrBusy means that a live process holds the folder.
var ErrBusy = errors.New("in use by another run")

// Lock is a held folder.
type Lock struct {
	Path string
	dir  *os.File
}

// Create makes a private folder, or takes over one that a dead process left, and locks it. It waits
// up to patience for a holder to let go.
func Create(path string, patience time.Duration) (*Lock, error) {
	for {
		if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		// Someone may take it for abandoned, and remove it, before we have the lock.
		if lock, err := Take(path, patience); !errors.Is(err, fs.ErrNotExist) {
			return lock, err
		}
	}
}

// Take locks a folder that exists and belongs to this user.
func Take(path string, patience time.Duration) (*Lock, error) {
	dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := lock(dir, patience); err != nil {
		_ = dir.Close()
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return &Lock{path, dir}, nil
}

func lock(dir *os.File, patience time.Duration) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if errors.Is(err, unix.EWOULDBLOCK) {
			if time.Now().After(deadline) {
				return ErrBusy
			}
			continue
		}
		// Some network file systems cannot lock a folder. There nothing tells a dead owner from a live
		// one, so only an empty folder may be taken.
		if err != nil {
			if names, _ := dir.Readdirnames(1); len(names) > 0 {
				return ErrBusy
			}
		}
		break
	}
	held, err := dir.Stat()
	if err != nil {
		return err
	}
	if current, err := os.Lstat(dir.Name()); err != nil || !os.SameFile(held, current) {
		return fs.ErrNotExist
	}
	// Another user could swap what is inside. Root's files may be mapped to nobody, on NFS.
	if owner := held.Sys().(*syscall.Stat_t).Uid; int(owner) != os.Geteuid() && !isOurs(dir.Name(), owner) {
		return fs.ErrPermission
	}
	return nil
}

// isOurs reports whether the file system gives our new files to owner, as FAT and SMB mounts do.
func isOurs(dir string, owner uint32) bool {
	probe, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return false
	}
	defer func() { _, _ = probe.Close(), os.Remove(probe.Name()) }()
	info, err := probe.Stat()
	return err == nil && info.Sys().(*syscall.Stat_t).Uid == owner
}

// Unlock lets go of the folder and leaves it.
func (l *Lock) Unlock() { _ = l.dir.Close() }

// Remove deletes the folder and all in it, and lets go.
func (l *Lock) Remove() error {
	defer l.Unlock()
	// A dead run's workers may still add a file or two.
	for tries := 1; ; tries++ {
		if err := os.RemoveAll(l.Path); !errors.Is(err, syscall.ENOTEMPTY) || tries == maxRemovals {
			return err
		}
	}
}
