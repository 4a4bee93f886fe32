package application

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/launch/containers"
	"github.com/rackfold/rackfold/internal/launch/local"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/ship"
	"github.com/rackfold/rackfold/internal/storage"
)

// cache stores content under its hash, so that it is uploaded once, and each node fetches it once.
func (h *Home) cache(name string, content func(io.Writer) error) (storage.Info, error) {
	hash := xxh3.New()
	if err := content(hash); err != nil {
		return storage.Info{}, err
	}
	dir := storage.Join(h.Dir, "cache", fmt.Sprintf("%x", hash.Sum128().Bytes()))
	path := storage.Join(dir, name)
	// A node knows a file by its time too, so it is the folder that shows use.
	if info, err := h.files.Stat(path); err == nil {
		return info, h.files.Touch(dir)
	}
	err := h.files.MakeFolder(dir)
	if err == nil {
		err = h.files.Put(path, false, func(w io.Writer) error {
			sent := xxh3.New()
			if err := content(io.MultiWriter(w, sent)); err != nil || sent.Sum128() == hash.Sum128() {
				return err
			}
			return errors.New("it changed while it was being sent")
		})
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return storage.Info{}, err
	}
	return h.files.Stat(path)
}

func (h *Home) localFile(path string) func(io.Writer) error {
	return func(w io.Writer) error { return storage.CopyTo(w, h.Store, path) }
}

func resource(link string, kind int, info storage.Info) (named yarn.NamedFile) {
	origin, inside := storage.Split(info.Path)
	scheme, authority, _ := strings.Cut(origin, "://")
	file := &named.File
	file.URL.Scheme, file.URL.Host, file.URL.Port, file.URL.Path = scheme, authority, -1, inside
	if host, port, err := net.SplitHostPort(authority); err == nil {
		file.URL.Host = host
		file.URL.Port, _ = strconv.Atoi(port) // the NameNode has answered on it
	}
	named.Name, file.Size, file.ModifiedMillis, file.Type, file.Visibility = link, info.Size, info.Modified.UnixMilli(), kind, yarn.Private
	return named
}

func (h *Home) stageProgram() (yarn.NamedFile, error) {
	binary, err := local.OwnBinary()
	if given := settings.WorkerBinary.Get(h.Store.Settings); given != "" {
		binary, err = given, nil
	} else if runtime.GOOS != "linux" {
		program := "."
		if build, ok := debug.ReadBuildInfo(); ok {
			program = build.Path
		}
		err = fmt.Errorf("this program is built for %s; build it for the nodes too, with CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go build -o FILE %s, and add -D %s=FILE",
			runtime.GOOS, program, settings.WorkerBinary.Name)
	}
	var info storage.Info
	if err == nil {
		info, err = h.cache(containers.ProgramLink, h.localFile(binary))
	}
	return resource(containers.ProgramLink, yarn.PlainFile, info), err
}

// stageShipped sends a folder as one archive, so that no name of the user's reaches a NodeManager's shell.
func (h *Home) stageShipped(dir string) (yarn.NamedFile, error) {
	info, err := h.cache(containers.ShippedLink+".tar", func(w io.Writer) error {
		return ship.WriteTar(w, timeless{os.DirFS(dir).(fs.ReadLinkFS)})
	})
	return resource(containers.ShippedLink, yarn.Archive, info), err
}

// timeless hides when files were copied, which would give the same content another hash.
type timeless struct{ fs.ReadLinkFS }

func (t timeless) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(t.ReadLinkFS, name)
	for i, entry := range entries {
		info, infoErr := entry.Info()
		if infoErr != nil {
			return nil, infoErr
		}
		entries[i] = fs.FileInfoToDirEntry(timelessInfo{info})
	}
	return entries, err
}

type timelessInfo struct{ fs.FileInfo }

func (timelessInfo) ModTime() time.Time { return time.Unix(0, 0) }
func (timelessInfo) Sys() any           { return nil }
