// Package format finds a job's input, cuts it into splits, and reads and writes records.
package format

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/storage"
)

// Subfolders says what to do with a folder inside an input folder.
type Subfolders uint8

// Hadoop's default is to refuse.
const (
	RefuseSubfolders Subfolders = iota
	SkipSubfolders
	ReadSubfolders
)

// List returns the files that input names, in input order. It is a file, a folder, a glob, or several
// of those with commas between. A path that exists as written is never taken for a list or a glob.
func List(store storage.Store, input string, subfolders Subfolders) ([]storage.Info, error) {
	l := lister{store: store, subfolders: subfolders}
	for _, pattern := range Patterns(store, input) {
		if pattern == "" && input != "" {
			return nil, fmt.Errorf("input %s does not exist, and as a list it has a comma too many", input)
		}
		matches, err := match(store, pattern)
		if err != nil {
			return nil, err
		}
		for _, found := range matches {
			if err := l.add(found, nil); err != nil {
				return nil, err
			}
		}
	}
	return l.files, nil
}

// Patterns cuts an input at its commas, unless it exists as it is written.
func Patterns(store storage.Store, input string) []string {
	resolved, err := store.Resolve(input)
	if err == nil {
		_, err = store.Stat(resolved)
	}
	if err == nil {
		return []string{input}
	}
	return cutOutsideBraces(input)
}

func match(store storage.Store, pattern string) ([]storage.Info, error) {
	resolved, err := store.Resolve(pattern)
	if err != nil {
		return nil, fmt.Errorf("input: %w", err)
	}
	info, err := store.Stat(resolved)
	matches := []storage.Info{info}
	switch {
	case err != nil && IsGlob(pattern):
		if matches, err = Glob(store, pattern); err != nil {
			return nil, fmt.Errorf("input %s: %w", pattern, err)
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("input %s matches no files", pattern)
		}
	case errors.Is(err, fs.ErrNotExist):
		if !storage.IsLocal(resolved) && resolved != pattern {
			return nil, fmt.Errorf("input %s does not exist at %s; a file on this machine needs file: before its full path", pattern, resolved)
		}
		return nil, fmt.Errorf("input %s does not exist", pattern)
	case err != nil:
		return nil, fmt.Errorf("input %s: %w", pattern, err)
	}
	// "." and ".." are not hidden, whatever the folders that they stand for are called.
	if name := path.Base(pattern); name != "." && name != ".." {
		matches = slices.DeleteFunc(matches, hidden)
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("input %s is hidden: as in Hadoop, names that start with _ or . are never read; rename it, or link to it", pattern)
	}
	return matches, nil
}

func hidden(info storage.Info) bool {
	return strings.IndexAny(path.Base(info.Path), "_.") == 0
}

type lister struct {
	store      storage.Store
	subfolders Subfolders
	files      []storage.Info
}

// add takes a match, or an entry inside the given folders, which are real paths.
func (l *lister) add(info storage.Info, inside []string) error {
	switch {
	case info.Unreadable != "":
		return fmt.Errorf("input %s: %s", info.Path, info.Unreadable)
	case info.Kind == storage.Regular:
		l.files = append(l.files, info)
		return nil
	case info.Kind == storage.Other:
		return fmt.Errorf("input %s is a pipe, a device or a broken link; a job reads regular files, since a retry must read them again", info.Path)
	case inside != nil && l.subfolders == SkipSubfolders:
		return nil
	case inside != nil && l.subfolders == RefuseSubfolders:
		return fmt.Errorf("input %s is a folder inside an input folder: read it with -D mapreduce.input.fileinputformat.input.dir.recursive=true, "+
			"or skip it with -D mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs=true", info.Path)
	}
	folder, err := l.store.RealPath(info.Path)
	if err != nil {
		return fmt.Errorf("input: %w", err)
	}
	if slices.Contains(inside, folder) {
		return fmt.Errorf("input %s links back to %s, which holds it", info.Path, folder)
	}
	entries, err := l.store.List(info.Path)
	if err != nil {
		return fmt.Errorf("input: %w", err)
	}
	for _, entry := range slices.DeleteFunc(entries, hidden) {
		if err := l.add(entry, append(inside, folder)); err != nil {
			return err
		}
	}
	return nil
}
