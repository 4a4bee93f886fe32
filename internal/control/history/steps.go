package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/storage"
)

func (h History) recordFile(key string) string { return storage.Join(h.dir, "steps", key+".json") }

// Record returns a step's, which is empty if there is none, or if a crash has cut it off.
func (h History) Record(key string) (record plan.Record, err error) {
	var data []byte
	err = storage.Read(h.store, h.recordFile(key), func(r io.Reader) (err error) {
		data, err = io.ReadAll(r)
		return err
	})
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return record, err
	case json.Unmarshal(data, &record) != nil:
		return plan.Record{}, nil //nolint:nilerr // the job runs again
	case record.Version > plan.RecordVersion:
		return record, fmt.Errorf("%s is from a newer Rackfold; use that, or remove the file", h.recordFile(key))
	}
	return record, nil
}

// SaveRecord replaces a step's.
func (h History) SaveRecord(key string, record plan.Record) error {
	err := h.store.MakeFolder(storage.Dir(h.recordFile(key)))
	if err == nil {
		err = h.store.Write(h.recordFile(key), func(w io.Writer) error { return json.NewEncoder(w).Encode(record) })
	}
	return h.Explain(err)
}
