package task

import (
	"cmp"
	"fmt"
	"io"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/record/run"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/wire"
)

// storedFile is an attempt's part of a channel: records that a later job, or the client, will read.
type storedFile struct {
	*format.StoredWriter
	path string
	file io.Closer
}

func (a *Attempt) createTemporary(suffix string) (string, io.WriteCloser, error) {
	path := storage.Join(cmp.Or(a.SharedDir, a.Scratch), fmt.Sprintf("%s-%s", a.Attempt, suffix))
	file, err := a.store.Create(path, storage.CreateOptions{Temporary: true})
	return path, file, err
}

// Store returns the function that copies a record into a channel.
func (a *Attempt) Store(channel int) (func(key, value []byte) error, error) {
	stored := a.stored[channel]
	if stored == nil {
		path, file, err := a.createTemporary(fmt.Sprint("records-", channel))
		if err != nil {
			return nil, err
		}
		if a.stored == nil {
			a.stored = map[int]*storedFile{}
		}
		stored = &storedFile{format.NewStoredWriter(file), path, file}
		a.stored[channel] = stored
	}
	return func(key, value []byte) error {
		if size := len(key) + len(value); size > a.budget.maxRecord {
			return a.tooLarge(size)
		}
		return stored.Add(key, value)
	}, nil
}

// closeSideOutputs adds the channels and the bad records to result, which is nil after a failure.
func (a *Attempt) closeSideOutputs(result *wire.Result) (err error) {
	files := map[int]storage.Info{}
	for channel, stored := range a.stored {
		err = cmp.Or(err, stored.Flush(), stored.file.Close())
		files[channel] = storage.Info{Path: stored.path, Size: stored.Size}
		a.countFile(stored.path, run.Tally{BytesWritten: stored.Size, FilesWritten: 1})
	}
	err = cmp.Or(err, a.bad.close())
	if result != nil {
		result.Stored, result.Bad = files, a.bad.BadRecords
	}
	return err
}
