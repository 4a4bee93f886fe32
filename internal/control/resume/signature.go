package resume

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rackfold/rackfold/internal/storage"
)

// maxHashed is the largest file of code that is known by its content. A larger one is known as an input is.
const maxHashed = 256 << 20

// sign sums up all that we can see of what decides a job's result, but for the jobs that it waits for.
func (g *graph) sign(i int) (string, error) {
	job, hash := g.Jobs[i], xxh3.New()
	_, _ = fmt.Fprintf(hash, "%q %q %q\n", job.Name, job.Definition, job.Settings) // a hash takes all
	for n, input := range job.Inputs {
		_, _ = fmt.Fprintf(hash, "%q %d %d %d %d %#v\n", input.Late, input.Channel, input.Splitting, input.Lines, input.Rows, job.Body.Sources[n].Layout)
		for _, file := range job.Listed[n] {
			describe(hash, file)
		}
	}
	// A job stores only the channels that are read.
	for _, later := range g.Jobs {
		for _, input := range later.Inputs {
			if input.Channel > 0 && slices.Contains(later.After, i) {
				_, _ = fmt.Fprintln(hash, input.Channel)
			}
		}
	}
	for _, written := range job.Code {
		path, err := g.Store.Resolve(written)
		if err != nil {
			return "", err
		}
		if writer := g.writerOf(written); writer >= 0 && g.lineages[i][writer] { // it changes only when that runs
			continue
		}
		if g.code[path] == nil {
			if g.code[path], err = g.sumCode(path); err != nil {
				return "", err
			}
		}
		_, _ = hash.Write(g.code[path])
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), nil
}

func describe(w io.Writer, file storage.Info) {
	_, _ = fmt.Fprintf(w, "%q %d %d %d\n", file.Path, file.Size, file.Modified.UnixNano(), file.Stamp)
}

func (g *graph) sumCode(path string) ([]byte, error) {
	info, err := g.Store.Stat(path)
	hash := xxh3.New()
	if err == nil {
		err = g.addCode(hash, info, map[string]bool{})
	} else if errors.Is(err, fs.ErrNotExist) { // the job's own checks say so
		err = nil
	}
	sum := hash.Sum128().Bytes()
	return sum[:], err
}

func (g *graph) addCode(w io.Writer, info storage.Info, seen map[string]bool) error {
	if info.Kind == storage.Regular && info.Size <= maxHashed && storage.IsLocal(info.Path) {
		if err := storage.CopyTo(w, g.Store, info.Path); !errors.Is(err, fs.ErrPermission) { // a program need not be readable
			return err
		}
	}
	if info.Kind != storage.Folder {
		describe(w, info)
		return nil
	}
	folder, err := g.Store.RealPath(info.Path)
	if err != nil || seen[folder] {
		return err
	}
	seen[folder] = true
	entries, err := g.Store.List(info.Path)
	for _, entry := range entries {
		_, _ = fmt.Fprintf(w, "%q %d\n", entry.Path, entry.Kind)
		err = errors.Join(err, g.addCode(w, entry, seen))
	}
	return err
}
