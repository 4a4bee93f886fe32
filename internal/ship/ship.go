// Package ship puts the files and archives that a job names into a task's working folder.
package ship

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// File is one file, folder or archive that tasks find in their working folder.
type File struct {
	Path    string // absolute and local, or a URI on HDFS
	Link    string // its name in the working folder
	Archive bool   // whether to unpack it, if its suffix is one that Hadoop unpacks
}

// Parse reads the value of -files or -archives: paths or file: URIs between commas, each with an optional
// #link. A path that exists as it is written wins over any other reading, so every local name works.
func Parse(list string, archive bool) ([]File, error) {
	var files []File
	for pieces := strings.Split(list, ","); len(pieces) > 0; {
		if pieces[0] == "" {
			pieces = pieces[1:]
			continue
		}
		file, used, err := parseFirst(pieces)
		if err != nil {
			return nil, err
		}
		file.Archive = archive
		files, pieces = append(files, file), pieces[used:]
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%q names no file to ship", list)
	}
	return files, nil
}

// parseFirst finds the longest run of pieces that names a file, and says how many those are.
func parseFirst(pieces []string) (file File, used int, err error) {
	for used = len(pieces); used > 1; used-- {
		// In "a#x,b" the comma ends the link, so only a path may span pieces.
		if file, err = parseOne(strings.Join(pieces[:used], ",")); err == nil &&
			(!strings.Contains(file.Link, ",") || file.Link == filepath.Base(file.Path)) {
			return file, used, nil
		}
	}
	file, err = parseOne(pieces[0])
	return file, 1, err
}

func parseOne(entry string) (File, error) {
	if strings.HasPrefix(entry, "hdfs://") {
		uri, link, _ := strings.Cut(entry, "#")
		file := File{Path: unescape(uri), Link: unescape(cmp.Or(link, filepath.Base(uri)))}
		if strings.Contains(entry, ",") {
			return file, fs.ErrInvalid // a URI has its commas escaped
		}
		return file, file.checkLink()
	}
	path, err := locate(entry)
	link := ""
	if hash := strings.LastIndexByte(entry, '#'); err != nil && hash > 0 {
		path, err = locate(entry[:hash])
		link = unescape(entry[hash+1:])
	}
	if err != nil {
		return File{}, err
	}
	if link == "" {
		link = filepath.Base(path)
	}
	file := File{Path: path, Link: link}
	return file, file.checkLink()
}

var (
	localURI  = regexp.MustCompile(`^(?i:file):(?://(?:localhost)?(/.*)|(/[^/].*))$`)
	remoteURI = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
)

// locate returns the absolute path of the first reading of name that exists.
func locate(name string) (string, error) {
	readings := []string{name, unescape(name)}
	uri := localURI.FindStringSubmatch(name)
	if uri != nil {
		readings = []string{name, uri[1] + uri[2], unescape(uri[1] + uri[2])}
	}
	cause := fs.ErrNotExist
	for _, path := range readings {
		_, err := os.Stat(path)
		if err == nil {
			return filepath.Abs(path)
		}
		if errors.Is(err, fs.ErrPermission) {
			cause = fs.ErrPermission
		}
	}
	if uri == nil && remoteURI.MatchString(name) {
		return "", fmt.Errorf("cannot ship %s: it is neither on this machine nor on HDFS; copy it here and give its path", name)
	}
	return "", fmt.Errorf("cannot ship %s: %w", name, cause)
}

// unescape undoes a URI's %XX, and leaves a stray % alone.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

func (f File) checkLink() error {
	if f.Link == "" || f.Link == "." || f.Link == ".." || strings.ContainsAny(f.Link, "/\x00") {
		return fmt.Errorf("cannot ship %s as %q: a link is one name, with no slash, as in %s#name", f.Path, f.Link, f.Path)
	}
	return nil
}
