package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rackfold/rackfold/internal/storage"
)

// writebackEvery keeps the disk busy while the task computes, so that little is left for the final sync.
const writebackEvery = 4 << 20

// Create implements storage.Store.
func (s Store) Create(path string, options storage.CreateOptions) (io.WriteCloser, error) {
	if !options.Temporary {
		if err := s.MakeFolder(filepath.Dir(path)); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if options.Temporary {
		return file, nil
	}
	return &durableFile{file: file, staged: options.Staged}, nil
}

// MakeFolder is os.MkdirAll, but never brings a stage back. An attempt runs on for a moment after its
// client is killed, and nothing would know to remove that stage a second time.
func (s Store) MakeFolder(dir string) error {
	err := os.Mkdir(dir, 0o777)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir && !strings.HasPrefix(filepath.Base(parent), storage.StagePrefix) {
		if err = s.MakeFolder(parent); err == nil {
			err = os.Mkdir(dir, 0o777)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Collect implements storage.Store.
func (Store) Collect(dir string) (files []string, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return storage.NotAFileError{Path: path}
		}
		files = append(files, path)
		return nil
	})
	return files, err
}

type durableFile struct {
	file             *os.File
	written, started int64
	staged           bool
}

func (f *durableFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.written += int64(n)
	// Whole stretches only: a page under writeback would make the next write to it wait.
	if end := f.written / writebackEvery * writebackEvery; end > f.started {
		startWriteback(f.file, f.started, end-f.started)
		f.started = end
	}
	return n, err
}

func (f *durableFile) Close() error {
	if f.staged || f.written == 0 { // an empty one's name is kept by its folder's sync
		return f.file.Close()
	}
	return errors.Join(f.file.Sync(), f.file.Close())
}
