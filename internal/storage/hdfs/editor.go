package hdfs

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/storage"
)

// Attributes implements storage.Editor.
func (s *Store) Attributes(uri string) (storage.Attributes, error) {
	status, err := s.status("getFileInfo", uri)
	return status.attributes(), err
}

// Partial names a file beside another, which jobs pass over.
func Partial(uri string) string { return storage.Join(storage.Dir(uri), "._COPYING_"+rand.Text()) }

// Write implements storage.Editor.
func (s *Store) Write(uri string, content func(io.Writer) error) error {
	return s.Put(uri, true, content)
}

// Put makes a file appear whole. It fails with fs.ErrExist, unless it may overwrite.
func (s *Store) Put(uri string, overwrite bool, content func(io.Writer) error) error {
	partial := Partial(uri)
	file, err := s.NewWriter(partial, 0)
	if err != nil {
		return err
	}
	if err = content(file); err == nil {
		err = file.Close()
	}
	if err == nil {
		err = s.Rename(partial, uri, overwrite)
	}
	if err != nil {
		file.Abandon()
		return errors.Join(err, s.Remove(partial))
	}
	return nil
}

// Trash moves a path to the user's trash, and returns where it is. That is empty if the cluster keeps no
// trash, or the path is in it.
func (s *Store) Trash(uri string, wanted bool) (string, error) {
	defaults, err := s.defaults()
	trash, _ := s.Resolve(".Trash")
	if err != nil || !wanted && defaults.TrashMinutes == 0 || strings.HasPrefix(uri+"/", trash+"/") {
		return "", err
	}
	target := storage.Join(trash, "Current", s.inside(uri))
	if err = s.mkdir(storage.Dir(target), 0o700, true); err == nil {
		err = s.Rename(uri, target, false)
	}
	if errors.Is(err, fs.ErrExist) {
		target += fmt.Sprint(time.Now().UnixMilli())
		err = s.Rename(uri, target, false)
	}
	return target, err
}

// SetReplication returns before the replicas are made.
func (s *Store) SetReplication(uri string, replicas int) error {
	return s.call("setReplication", uri, struct {
		Path     string `pb:"1"`
		Replicas int    `pb:"2"`
	}{s.inside(uri), replicas}, nil)
}

// Usage is that of a whole name space.
type Usage struct {
	Capacity        int64 `pb:"1"`
	Used            int64 `pb:"2"`
	Remaining       int64 `pb:"3"`
	UnderReplicated int64 `pb:"4"`
	Corrupt         int64 `pb:"5"`
	Missing         int64 `pb:"6"`
}

// Usage asks the NameNode.
func (s *Store) Usage() (usage Usage, err error) {
	err = s.call("getFsStats", Scheme+s.Authority, struct{}{}, &usage)
	return usage, err
}

// DataNodes returns the live ones, or the dead. Only a superuser may ask.
func (s *Store) DataNodes(live bool) ([]DataNode, error) {
	var answer one[[]DataNode]
	err := s.call("getDatanodeReport", Scheme+s.Authority, one[int]{map[bool]int{true: 2, false: 3}[live]}, &answer)
	return answer.Value, err
}
