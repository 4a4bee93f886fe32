package task

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	// maxOpenFolders bounds the memory and the open files of output by key.
	maxOpenFolders = 64
	maxFolderName  = 255
	// maxReopenings stops keys that come in no order from making a file for nearly every record.
	maxReopenings = 1000
)

// Folders keeps a writer, of type W, for each folder of an output by key. When too many are open it
// closes the one that has waited longest. If that folder comes again, it gets a second file.
type Folders[W any] struct {
	// Open starts a file, given the arguments for CreatePart.
	Open  func(folder, suffix string) (W, error)
	Close func(W) error

	open       []openFolder[W] // the last used is last
	files      map[string]int
	reopenings int
}

type openFolder[W any] struct {
	key    string
	writer W
}

// For returns the writer for a key.
func (f *Folders[W]) For(key string) (writer W, err error) {
	for i := len(f.open) - 1; i >= 0; i-- {
		if found := f.open[i]; found.key == key {
			f.open = append(append(f.open[:i], f.open[i+1:]...), found)
			return found.writer, nil
		}
	}
	if len(f.open) == maxOpenFolders {
		if err := f.Close(f.open[0].writer); err != nil {
			return writer, err
		}
		f.open = append(f.open[:0], f.open[1:]...)
	}
	key, folder, suffix := strings.Clone(key), folderName(key), ""
	if len(folder) > maxFolderName {
		return writer, FatalError{fmt.Errorf("the key %.100q is too long for a folder's name, which has at most %d bytes", key, maxFolderName)}
	}
	if f.files == nil {
		f.files = map[string]int{}
	}
	if f.files[key]++; f.files[key] > 1 {
		if f.reopenings++; f.reopenings > maxReopenings {
			return writer, FatalError{fmt.Errorf("output by key would make a file for nearly every record, since over %d keys come mixed; "+
				"sort by that key first: with Sort in Go, or with a reducer such as cat in Streaming", maxOpenFolders)}
		}
		suffix = fmt.Sprintf("-%05d", f.files[key])
	}
	if writer, err = f.Open(folder, suffix); err == nil {
		f.open = append(f.open, openFolder[W]{key, writer})
	}
	return writer, err
}

// folderName escapes as a URL does, so that no key names another's folder, a hidden one, or one elsewhere.
func folderName(key string) string {
	if key == "" {
		return "%"
	}
	var name strings.Builder
	valid := utf8.ValidString(key)
	for i, b := range []byte(key) {
		if b == '/' || b == '%' || b < ' ' || b == 0x7f || b > 0x7f && !valid || i == 0 && (b == '.' || b == '_') {
			fmt.Fprintf(&name, "%%%02X", b)
		} else {
			name.WriteByte(b)
		}
	}
	return name.String()
}
