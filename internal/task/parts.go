package task

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

// withPart runs produce with the task's part file, if it gets one, as Output.
func (a *Attempt) withPart(produce func() error) (err error) {
	if a.OutputDir != "" && !a.body.OwnParts {
		if a.Output, err = a.CreatePart("", "", a.OutputCodec()); err != nil {
			return err
		}
	}
	return produce()
}

// OutputCodec returns the codec that the settings ask for, or nil.
func (a *Attempt) OutputCodec() *compress.Codec {
	if !settings.CompressOutput.Get(a.Settings) {
		return nil
	}
	return compress.Named(settings.OutputCodec.Get(a.Settings))
}

// CreatePart starts a file of the output, in a folder of it unless that is empty. It is closed when
// the attempt has succeeded, if not before.
func (a *Attempt) CreatePart(folder, suffix string, codec *compress.Codec) (*format.Output, error) {
	task := a.Attempt.Task
	name := fmt.Sprintf("part-%s-%05d", task.Kind.Letter(), task.Number)
	if a.body.PlainPartNames {
		name = fmt.Sprintf("part-%05d", task.Number)
	}
	out, err := format.Create(a.store, storage.Join(a.OutputDir, folder, name+suffix), codec, storage.CreateOptions{Replication: settings.Replication.Get(a.Settings), Staged: true})
	if err == nil {
		a.parts = append(a.parts, out)
	}
	return out, err
}

// closeParts returns the attempt's files.
func (a *Attempt) closeParts() (files []string, err error) {
	for _, part := range a.parts {
		size, closeErr := part.Close()
		a.Count(counters.OutputBytes, size)
		a.countFile(part.Path, run.Tally{BytesWritten: size, FilesWritten: 1})
		files, err = append(files, part.Path), cmp.Or(err, closeErr)
	}
	if err != nil || !a.body.SideFiles {
		return files, err
	}
	parts := slices.Sorted(slices.Values(files))
	found, err := a.store.Collect(a.OutputDir)
	if odd, ok := errors.AsType[storage.NotAFileError](err); ok {
		return nil, FatalError{fmt.Errorf("the task left %s in its output folder, which is a link, a pipe or a device; only files can be committed", strings.TrimPrefix(odd.Path, a.OutputDir+"/"))}
	}
	if len(files) == 0 && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range found {
		if _, isPart := slices.BinarySearch(parts, file); !isPart {
			files = append(files, file)
		}
	}
	return files, err
}

// MakeOutputDir is for a body whose children may write there.
func (a *Attempt) MakeOutputDir() error { return a.store.MakeFolder(a.OutputDir) }
