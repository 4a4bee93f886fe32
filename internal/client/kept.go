package client

import (
	"cmp"
	"io"
	"os"

	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/scratch"
	"github.com/rackfold/rackfold/internal/storage"
)

// Kept is a channel's records, after the run. They lie in one open file with no name, whose space is
// freed when the Kept is collected or the process ends.
type Kept struct {
	file  *os.File
	parts []keptPart
}

type keptPart struct {
	format.Split
	data *io.SectionReader
}

func keep(store storage.Editor, files []storage.Info, dir string) (*Kept, error) {
	file, err := os.CreateTemp(dir, "kept-")
	if err != nil {
		return nil, scratch.Explain(err, dir)
	}
	kept, end := &Kept{file: file}, int64(0)
	for _, info := range files {
		start := end
		err := cmp.Or(storage.CopyTo(file, store, info.Path), store.Remove(info.Path))
		if err == nil {
			end, err = file.Seek(0, io.SeekCurrent) // info.Size leaves out the pages' headers
		}
		if err != nil {
			_ = file.Close()
			return nil, scratch.Explain(err, dir)
		}
		kept.parts = append(kept.parts, keptPart{format.Split{Path: info.Path, Length: info.Size, FileSize: info.Size}, io.NewSectionReader(file, start, end-start)})
	}
	return kept, os.Remove(file.Name())
}

// Each lends the records to visit, in order, until it fails. It is safe for concurrent use.
func (k *Kept) Each(visit func(key, value []byte) error) error {
	for _, part := range k.parts {
		records, err := format.ReadStored(part.data, part.Split)
		if err != nil {
			return err
		}
		for _, record, ok := records.Next(); ok; _, record, ok = records.Next() {
			if err := visit(format.CutStored(record)); err != nil {
				return err
			}
		}
		if err := records.Err(); err != nil {
			return err
		}
	}
	return nil
}
