package ship

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rackfold/rackfold/internal/storage"
)

// Fetch copies the files that are not on this machine into dir, and returns all with local paths.
func Fetch(store storage.Store, files []File, dir string) ([]File, error) {
	files, copies := slices.Clone(files), map[string]string{}
	for i, file := range files {
		if storage.IsLocal(file.Path) {
			continue
		}
		if copies[file.Path] == "" {
			copies[file.Path] = filepath.Join(dir, fmt.Sprint(i), path.Base(file.Path))
			var info storage.Info
			source, err := store.Resolve(file.Path)
			if err == nil {
				info, err = store.Stat(source)
			}
			if err == nil {
				err = fetchTree(store, info, copies[file.Path])
			}
			if err != nil {
				return nil, fmt.Errorf("cannot ship %s: %w", file.Path, err)
			}
		}
		files[i].Path = copies[file.Path]
	}
	return files, nil
}

func fetchTree(store storage.Store, source storage.Info, target string) error {
	if source.Kind == storage.Folder {
		entries, err := store.List(source.Path)
		err = errors.Join(err, os.MkdirAll(target, folderMode))
		for _, entry := range entries {
			if err == nil {
				err = fetchTree(store, entry, filepath.Join(target, path.Base(entry.Path)))
			}
		}
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), folderMode); err != nil {
		return err
	}
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	return errors.Join(storage.CopyTo(file, store, source.Path), file.Close())
}
