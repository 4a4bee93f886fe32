// Package local is storage on this machine's file systems.
package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/rackfold/rackfold/internal/storage"
)

// Store implements storage.Store.
type Store struct{}

var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// Resolve takes a plain path or a file: URI. As in Hadoop, a URI's path is not percent-encoded.
func (s Store) Resolve(path string) (string, error) {
	for _, prefix := range []string{"file://localhost/", "file:///"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			path = "/" + rest
		}
	}
	if found := scheme.FindString(path); found != "" {
		return "", fmt.Errorf("%s: %s is not supported; give a path on this machine or on HDFS", path, found)
	}
	if strings.HasPrefix(path, "file:/") {
		path = path[len("file:"):]
	}
	if path == "" {
		return "", errors.New("the path is empty")
	}
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = dir + "/" + path
	}
	// After a link, ".." leads out of the link's target, which cleaning the text would get wrong.
	if up := strings.LastIndex(path+"/", "/../"); up >= 0 {
		if dir, err := filepath.EvalSymlinks(path[:up+len("/..")]); err == nil {
			path = dir + path[up+len("/.."):]
		}
	}
	return filepath.Clean(path), nil
}

// Stat implements storage.Store.
func (Store) Stat(path string) (storage.Info, error) {
	info, err := os.Stat(path)
	if err != nil {
		if _, linkErr := os.Lstat(path); linkErr == nil {
			return storage.Info{Path: path, Kind: storage.Other}, nil
		}
		return storage.Info{}, err
	}
	kind := storage.Other
	if info.IsDir() {
		kind = storage.Folder
	} else if info.Mode().IsRegular() {
		kind = storage.Regular
	}
	return storage.Info{Path: path, Kind: kind, Size: info.Size(), Modified: info.ModTime(), Stamp: changeTime(info.Sys().(*syscall.Stat_t))}, nil
}

// List implements storage.Store.
func (s Store) List(dir string) ([]storage.Info, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	infos := make([]storage.Info, 0, len(entries))
	for _, entry := range entries {
		info, err := s.Stat(filepath.Join(dir, entry.Name()))
		if err == nil {
			infos = append(infos, info)
		} else if !errors.Is(err, fs.ErrNotExist) { // else removed since the listing
			return nil, err
		}
	}
	return infos, nil
}

// RealPath implements storage.Store.
func (s Store) RealPath(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	parent, err := s.RealPath(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// Open implements storage.Store.
func (Store) Open(path string) (storage.File, error) { return os.Open(path) }
