package application

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/storage"
)

// ReadLogs lends each attempt's part of a run's LogsFile to visit.
func (h *Home) ReadLogs(started int64, visit func(attempt string, text []byte) error) error {
	err := storage.Read(h.files, storage.Join(h.RunDir(started), LogsFile), func(book io.Reader) (err error) {
		lines, attempt, text := bufio.NewScanner(bufio.NewReaderSize(book, 256<<10)), "", []byte(nil)
		flush := func() {
			if attempt != "" {
				err = visit(attempt, text)
			}
		}
		for lines.Buffer(nil, 1<<20); err == nil && lines.Scan(); {
			if name := strings.Trim(lines.Text(), "=<> "); strings.HasPrefix(name, "attempt_") && LogHeading(name) == lines.Text()+"\n" {
				flush()
				attempt, text = name, text[:0]
			} else {
				text = append(append(text, lines.Bytes()...), '\n')
			}
		}
		if err == nil {
			flush()
		}
		return cmp.Or(err, lines.Err())
	})
	if errors.Is(err, fs.ErrNotExist) { // no attempt has printed anything
		return nil
	}
	return err
}

// Logs returns those of some attempts.
func (h *Home) Logs(run *model.Run, attempts []ids.Attempt) (map[ids.Attempt]string, error) {
	logs, wanted := map[ids.Attempt]string{}, map[string]ids.Attempt{}
	for _, id := range attempts {
		wanted[id.String()] = id
	}
	return logs, h.ReadLogs(run.Started, func(attempt string, text []byte) error {
		if id, ok := wanted[attempt]; ok {
			logs[id] += string(text)
		}
		return nil
	})
}
