package task

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/wire"
)

// BadRecord is a line of the file of bad records, which docs/formats.md describes.
type BadRecord struct {
	File   string `json:"file,omitzero"`
	Offset *int64 `json:"offset,omitzero"`
	Key    string `json:"key,omitzero"`
	Error  string `json:"error"`
	Text   string `json:"text,omitzero"`
	// Base64 stands in for a Text that is not UTF-8.
	Base64 []byte `json:"base64,omitzero"`
}

type badRecords struct {
	wire.BadRecords
	file     io.Closer
	buffered *bufio.Writer
}

// OverLimit completes the error of the bad record that fails a job.
func OverLimit(message string, limit int) string {
	if limit == 0 {
		return fmt.Sprintf("%s\nto skip up to N bad records, and keep them in a file, add -D %s=N", message, settings.MaxBadRecords.Name)
	}
	return fmt.Sprintf("%s\nthe job has more bad records than the %d that %s allows", message, limit, settings.MaxBadRecords.Name)
}

// Skip keeps a bad record, or returns the error that fails the job if there are too many. message describes it.
func (a *Attempt) Skip(record BadRecord, message string) error {
	if a.Sampling() {
		return nil // its map will meet it again
	}
	bad := &a.bad
	if limit := settings.MaxBadRecords.Get(a.Settings); bad.Count == limit {
		return FatalError{errors.New(OverLimit(message, limit))}
	}
	if bad.file == nil {
		path, file, err := a.createTemporary("bad-records")
		if err != nil {
			return err
		}
		bad.File, bad.file, bad.buffered = path, file, bufio.NewWriter(file)
	}
	bad.Count, bad.Last = bad.Count+1, message
	a.Count(counters.BadRecords, 1)
	if !utf8.ValidString(record.Text) {
		record.Text, record.Base64 = "", []byte(record.Text)
	}
	encoder := json.NewEncoder(bad.buffered)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(record)
}

func (b *badRecords) close() error {
	if b.file == nil {
		return nil
	}
	return cmp.Or(b.buffered.Flush(), b.file.Close())
}
