// Package hdfs is storage on one HDFS name space.
//
// The library reads. Listing, renaming and writing are ours: it gives no block locations, its rename always
// overwrites, and it neither writes at full speed nor gets past a dead DataNode.
package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/rackfold/rackfold/internal/hadoop/ipc"
	"github.com/rackfold/rackfold/internal/storage"
)

// Scheme starts every path.
const Scheme = "hdfs://"

// Options describe a name space, and how to use it.
type Options struct {
	Authority string   // as in its URIs
	NameNodes []string // the addresses that this stands for
	User      string
	// Replication and BlockSize are for new files; 0 takes the NameNode's.
	Replication int
	BlockSize   int64
	Umask       fs.FileMode
	// ByName reaches DataNodes by their names, and not by their addresses.
	ByName bool
	// Owner marks our stages, and takes up those of the same name. If empty, it stands for this process.
	Owner string
	// Gone, if not nil, knows some other owners to have ended.
	Gone func(owner string) bool
}

// Store implements storage.Editor. Its paths are URIs, with nothing escaped.
type Store struct {
	Options
	nameNode *ipc.Client
	reading  reading
	lease    lease
	defaults func() (serverDefaults, error)

	// failed has the DataNodes that a write could not reach, and when.
	failed sync.Map
}

// failoverPatience covers a standby's taking over, and a restart.
const failoverPatience = 5 * time.Minute

// New makes no connection yet.
func New(options Options) *Store {
	s := &Store{Options: options, nameNode: ipc.New(ipc.Options{
		Name: "NameNode", Protocol: "org.apache.hadoop.hdfs.protocol.ClientProtocol",
		Addresses: options.NameNodes, User: options.User, Patience: failoverPatience,
	})}
	s.defaults, s.lease.holder = sync.OnceValues(s.fetchDefaults), newHolder()
	return s
}

// Close drops the connections.
func (s *Store) Close() {
	s.nameNode.Close()
	s.reading.close()
}

// Resolve takes a path with no scheme. A relative one is under the user's home folder.
func (s *Store) Resolve(name string) (string, error) {
	if name == "" {
		return "", errors.New("the path is empty")
	}
	if !path.IsAbs(name) {
		name = path.Join("/user", s.User, name)
	}
	return Scheme + s.Authority + path.Clean(name), nil
}

// inside returns a URI's path.
func (s *Store) inside(uri string) string { return strings.TrimPrefix(uri, Scheme+s.Authority) }

var errnos = map[string]syscall.Errno{
	"FileNotFoundException": syscall.ENOENT, "FileAlreadyExistsException": syscall.EEXIST, "AlreadyBeingCreatedException": syscall.EEXIST,
	"AccessControlException": syscall.EACCES, "ParentNotDirectoryException": syscall.ENOTDIR,
	"DSQuotaExceededException": syscall.EDQUOT, "NSQuotaExceededException": syscall.EDQUOT,
}

// refusal has the NameNode's words, and matches the system's error of the same meaning.
type refusal struct {
	error
	errno syscall.Errno
}

func (r refusal) Unwrap() []error { return []error{r.error, r.errno} }

func (s *Store) call(method, uri string, request, response any) error {
	if !utf8.ValidString(uri) {
		return &fs.PathError{Op: method, Path: uri, Err: errors.New("a name on HDFS must be UTF-8")}
	}
	err := s.nameNode.Call(context.Background(), method, request, response)
	if err == nil {
		return nil
	}
	for class, errno := range errnos {
		if ipc.Is(err, class) {
			// The NameNode takes a file in the middle of a path for a lack of permission.
			if errno == syscall.EACCES && strings.Contains(err.Error(), "is not a directory") {
				errno = syscall.ENOTDIR
			}
			err = refusal{err, errno}
			break
		}
	}
	return &fs.PathError{Op: method, Path: uri, Err: err}
}

// Status has a file's blocks too.
func (s *Store) Status(uri string) (Status, error) { return s.status("getLocatedFileInfo", uri) }

func (s *Store) status(method, uri string) (Status, error) {
	var answer one[*Status]
	if err := s.call(method, uri, one[string]{s.inside(uri)}, &answer); err != nil {
		return Status{}, err
	}
	if answer.Value == nil {
		return Status{}, &fs.PathError{Op: "stat", Path: uri, Err: syscall.ENOENT}
	}
	return *answer.Value, nil
}

// Stat implements storage.Store.
func (s *Store) Stat(uri string) (storage.Info, error) {
	status, err := s.Status(uri)
	return status.info(uri), err
}

// Entries returns a folder's, with their blocks, a page at a time.
func (s *Store) Entries(dir string) (all []Status, err error) {
	request := struct {
		Path    string `pb:"1"`
		After   string `pb:"2"`
		Located bool   `pb:"3"`
	}{Path: s.inside(dir), Located: true}
	for {
		var answer one[*struct {
			Entries   []Status `pb:"1"`
			Remaining int      `pb:"2"`
		}]
		if err := s.call("getListing", dir, request, &answer); err != nil {
			return nil, err
		}
		page := answer.Value
		switch {
		case page == nil:
			return nil, &fs.PathError{Op: "list", Path: dir, Err: syscall.ENOENT}
		case len(page.Entries) == 1 && page.Entries[0].Name == "":
			return nil, &fs.PathError{Op: "list", Path: dir, Err: syscall.ENOTDIR}
		}
		if all = append(all, page.Entries...); page.Remaining == 0 || len(page.Entries) == 0 {
			return all, nil
		}
		request.After = all[len(all)-1].Name
	}
}

// List implements storage.Store.
func (s *Store) List(dir string) ([]storage.Info, error) {
	entries, err := s.Entries(dir)
	infos := make([]storage.Info, len(entries))
	for i, entry := range entries {
		infos[i] = entry.info(storage.Join(dir, entry.Name))
	}
	return infos, err
}

// RealPath implements storage.Store. HDFS has no links.
func (*Store) RealPath(uri string) (string, error) { return uri, nil }

// Collect implements storage.Store.
func (s *Store) Collect(dir string) (files []string, err error) {
	entries, err := s.List(dir)
	for _, entry := range entries {
		inner := []string{entry.Path}
		if entry.Kind == storage.Folder {
			if inner, err = s.Collect(entry.Path); err != nil {
				return nil, err
			}
		}
		files = append(files, inner...)
	}
	return files, err
}

func (s *Store) mkdir(uri string, mode fs.FileMode, parents bool) error {
	return s.call("mkdirs", uri, struct {
		Path    string   `pb:"1"`
		Mode    one[int] `pb:"2"`
		Parents bool     `pb:"3"`
	}{s.inside(uri), one[int]{int(mode &^ s.Umask)}, parents}, nil)
}

// MakeFolder implements storage.Store.
func (s *Store) MakeFolder(uri string) error {
	stage, inner, staged := strings.Cut(uri, "/"+attemptsFolder+"/")
	if !staged || !strings.Contains(stage, "/"+storage.StagePrefix) {
		return s.mkdir(uri, 0o777, true)
	}
	dir := stage + "/" + attemptsFolder
	for name := range strings.SplitSeq(inner, "/") {
		dir += "/" + name
		if err := s.mkdir(dir, 0o777, false); err != nil {
			return err
		}
	}
	return nil
}

// MakePrivateFolder makes one that only its owner can enter, or checks that an existing one is such.
func (s *Store) MakePrivateFolder(uri string) error {
	if err := s.mkdir(uri, 0o700, true); err != nil {
		return err
	}
	status, err := s.status("getFileInfo", uri)
	if err == nil && (status.Owner != s.User || status.Mode.Value&0o077 != 0) {
		err = fmt.Errorf("%s belongs to %s with mode %o, but must be %s's alone, with mode 700", uri, status.Owner, status.Mode.Value, s.User)
	}
	return err
}

// Rename fails with fs.ErrExist, unless it may overwrite.
func (s *Store) Rename(from, to string, overwrite bool) error {
	return s.call("rename2", to, struct {
		From      string `pb:"1"`
		To        string `pb:"2"`
		Overwrite bool   `pb:"3"`
	}{s.inside(from), s.inside(to), overwrite}, nil)
}

// Remove implements storage.Editor.
func (s *Store) Remove(uri string) error { return s.remove(uri, true) }

func (s *Store) remove(uri string, recursive bool) error {
	return s.call("delete", uri, struct {
		Path      string `pb:"1"`
		Recursive bool   `pb:"2"`
	}{s.inside(uri), recursive}, nil)
}

// Touch sets the time of the last change to now.
func (s *Store) Touch(uri string) error {
	return s.call("setTimes", uri, struct {
		Path     string `pb:"1"`
		Modified int64  `pb:"2"`
		Accessed int64  `pb:"3"`
	}{s.inside(uri), time.Now().UnixMilli(), -1}, nil)
}
