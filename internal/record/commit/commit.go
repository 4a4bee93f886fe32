// Package commit makes a job's output appear whole or not at all, and guards what is already there.
package commit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/storage"
)

const (
	// SuccessMarker is the empty file that tells other programs that the output is whole.
	SuccessMarker = "_SUCCESS"
	// TrialMarker stands in its place in the output of a run on a sample.
	TrialMarker = "_SAMPLE"
)

// File identifies a published file well enough to notice a change.
type File struct {
	Name     string    `json:"name"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// Options say where the output goes, and what may happen to one that exists.
type Options struct {
	Path        string // as the user wrote it
	MarkSuccess bool
	Trial       bool
	Overwrite   bool
	// Own, if not nil, is what an earlier run of the same graph wrote, which may be replaced unasked.
	Own []File
	// Disposable is set if the folder is ours alone.
	Disposable bool
	// Published returns the file lists of the jobs that wrote to a real path before.
	Published func(dir string) ([][]File, error)
}

// Output is a job's claim on its output folder.
type Output struct {
	Dir     string // the real path
	store   storage.Store
	options Options
	stage   storage.Stage
	// replacing is set if the folder held an earlier job's output when the job started.
	replacing bool
}

// Check refuses an output that exists, unless it may be overwritten. It changes nothing.
func Check(store storage.Store, options Options) (*Output, error) {
	if options.Path == "-" {
		return nil, errors.New("output -: an output is a folder, and cannot be a pipe; for a folder of that name, write ./-")
	}
	dir, err := storage.Locate(store, options.Path)
	if err != nil {
		return nil, fmt.Errorf("output: %w", err)
	}
	o := &Output{Dir: dir, store: store, options: options}
	return o, o.checkExisting()
}

func (o *Output) checkExisting() error {
	info, err := o.store.Stat(o.Dir)
	o.replacing = err == nil
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("output %s: %w", o.options.Path, err)
	case o.options.Disposable:
		return nil
	case !o.options.Overwrite && o.options.Own == nil:
		return fmt.Errorf("output %s already exists; choose another, or replace an earlier job's with --overwrite", o.options.Path)
	case info.Kind != storage.Folder:
		return o.notOurs("it is not a folder")
	}
	entries, err := o.walk(o.Dir)
	if err != nil {
		return fmt.Errorf("output %s: %w", o.options.Path, err)
	}
	if o.options.Trial && !slices.ContainsFunc(entries, func(e storage.Info) bool { return path.Base(e.Path) == TrialMarker }) {
		return fmt.Errorf("output %s already exists, and a trial run replaces only another trial's; choose another", o.options.Path)
	}
	if o.options.Own != nil {
		if reason := o.difference(entries, o.options.Own); reason == "" {
			return nil
		} else if !o.options.Overwrite {
			return fmt.Errorf("output %s is no longer just what an earlier run wrote, so it is not replaced: %s; remove it yourself, or choose another", o.options.Path, reason)
		}
	}
	lists, err := o.options.Published(o.Dir)
	if err != nil {
		return err
	}
	reason := "the history has no finished job that wrote it"
	for _, files := range lists { // oldest first, so that the reason is about the newest
		if reason = o.difference(entries, files); reason == "" {
			return nil
		}
	}
	return o.notOurs(reason)
}

// walk lists what is under dir. A folder stands for itself if it is empty, or a link.
func (o *Output) walk(dir string) (all []storage.Info, err error) {
	entries, err := o.store.List(dir)
	for _, entry := range entries {
		var inner []storage.Info
		if entry.Kind == storage.Folder {
			if resolved, _ := o.store.RealPath(entry.Path); resolved == entry.Path {
				if inner, err = o.walk(entry.Path); err != nil {
					return nil, err
				}
			}
		}
		if all = append(all, inner...); len(inner) == 0 {
			all = append(all, entry)
		}
	}
	return all, err
}

func (o *Output) notOurs(reason string) error {
	return fmt.Errorf("output %s already exists, and --overwrite replaces only what a Rackfold job wrote: %s; remove it yourself, or choose another", o.options.Path, reason)
}

// difference names an entry that is not one of files, unchanged. Missing files lose nothing.
func (o *Output) difference(entries []storage.Info, files []File) string {
	written := map[string]File{}
	for _, file := range files {
		written[file.Name] = file
	}
	for _, entry := range entries {
		name := strings.TrimPrefix(entry.Path, o.Dir+"/")
		file, ok := written[name]
		if !ok || entry.Kind != storage.Regular {
			return fmt.Sprintf("the job did not write %q", name)
		}
		if entry.Size != file.Size || !entry.Modified.Equal(file.Modified) {
			return fmt.Sprintf("%q has changed since", name)
		}
	}
	return ""
}

// Holds reports whether a folder is exactly the files that a job was about to publish.
func Holds(store storage.Store, dir string, files []File) bool {
	o := &Output{Dir: dir, store: store}
	entries, err := o.walk(dir)
	return err == nil && len(entries) == len(files) && o.difference(entries, files) == ""
}

// CheckInputs refuses to replace a folder that holds any of the job's input.
func (o *Output) CheckInputs(inputs []storage.Info) error {
	if !o.replacing {
		return nil
	}
	for _, input := range inputs {
		file, err := o.store.RealPath(input.Path)
		if err != nil {
			return err
		}
		if strings.HasPrefix(file, o.Dir+"/") {
			return fmt.Errorf("output %s holds this job's input %s, which replacing it would destroy; choose another output", o.options.Path, input.Path)
		}
	}
	return nil
}

// Begin reserves the output. The caller ends with Release.
func (o *Output) Begin() (err error) {
	if o.stage, err = o.store.Stage(o.Dir); err != nil {
		return fmt.Errorf("output %s: %w", o.options.Path, err)
	}
	return o.checkExisting() // another run may have just finished
}

// AttemptDir is where an attempt writes. Nothing there is seen unless Commit is given it.
func (o *Output) AttemptDir(attempt ids.Attempt) string {
	return storage.Join(o.stage.Dir(), attempt.String())
}

// Keep tells of a chosen attempt's files, ahead of Commit.
func (o *Output) Keep(files []string) { o.stage.Keep(files) }

// Add stages a file of the job's own, and returns its path.
func (o *Output) Add(name string, write func(io.Writer) error) (string, error) {
	staged := storage.Join(o.stage.Dir(), name)
	file, err := o.store.Create(staged, storage.CreateOptions{})
	if err != nil {
		return "", err
	}
	err = write(file)
	return staged, cmp.Or(err, file.Close())
}

// Commit publishes the chosen attempts' files. It first passes their list to record, so that there is
// never an output that the history does not know.
func (o *Output) Commit(staged []string, record func([]File) error) error {
	if o.options.MarkSuccess || o.options.Trial {
		name := SuccessMarker
		if o.options.Trial {
			name = TrialMarker
		}
		marker, err := o.Add(name, func(io.Writer) error { return nil })
		if err != nil {
			return err
		}
		staged = append(slices.Clip(staged), marker)
	}
	files := make([]File, len(staged))
	for i, file := range staged {
		info, err := o.store.Stat(file)
		if err != nil {
			return err
		}
		files[i] = File{storage.PublishedName(o.stage, file), info.Size, info.Modified.UTC()}
	}
	// The folder may have appeared, or gained a file, while the job ran.
	if err := o.checkExisting(); err != nil {
		return err
	}
	if err := record(files); err != nil {
		return err
	}
	return o.stage.Publish(staged, o.replacing)
}

// Release removes all that was not committed. No attempt may be running.
func (o *Output) Release() error {
	stage := o.stage
	if stage == nil {
		return nil
	}
	o.stage = nil
	return stage.Release()
}
