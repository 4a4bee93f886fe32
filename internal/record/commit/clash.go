package commit

import (
	"crypto/sha256"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/storage"
)

// ClashFolder is where, in the output, a file goes whose name a later task took.
const ClashFolder = "_CLASHED"

// Settle leaves one staged file for each name: the last, as in Hadoop. An earlier one that differs from
// it is set aside, and its name returned.
func (o *Output) Settle(staged []string) (settled, clashes []string, err error) {
	last := map[string]string{}
	for _, file := range staged {
		last[storage.PublishedName(o.stage, file)] = file
	}
	for _, file := range staged {
		name := storage.PublishedName(o.stage, file)
		if last[name] == file {
			settled = append(settled, file)
			continue
		}
		loser, winner := sha256.New(), sha256.New()
		if err = storage.CopyTo(loser, o.store, file); err == nil {
			err = storage.CopyTo(winner, o.store, last[name])
		}
		if err == nil && !slices.Equal(loser.Sum(nil), winner.Sum(nil)) {
			aside := path.Join("aside", ClashFolder, strings.TrimPrefix(file, o.stage.Dir()))
			file, err = o.Add(aside, func(w io.Writer) error { return storage.CopyTo(w, o.store, file) })
			settled, clashes = append(settled, file), append(clashes, name)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return settled, clashes, nil
}
