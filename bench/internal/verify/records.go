package verify

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A format cuts files into records and finds their keys.
type format struct {
	split bufio.SplitFunc
	key   func(record []byte) []byte
}

var (
	textFormat = format{
		// The newline stays in the record, so that a changed or lost one shows.
		split: func(data []byte, atEOF bool) (int, []byte, error) {
			return cutRecord(data, bytes.IndexByte(data, '\n')+1, atEOF)
		},
		key: func(line []byte) []byte {
			key, _, _ := bytes.Cut(bytes.TrimSuffix(line, []byte{'\n'}), []byte{'\t'})
			return key
		},
	}
	teraFormat = format{
		split: func(data []byte, atEOF bool) (int, []byte, error) { return cutRecord(data, TeraRecordSize, atEOF) },
		key:   func(record []byte) []byte { return record[:10] },
	}
)

// TeraRecordSize is the length of one of TeraSort's rows.
const TeraRecordSize = 100

// cutRecord answers a bufio.Scanner. A size of zero means that the record's end is not in data.
func cutRecord(data []byte, size int, atEOF bool) (int, []byte, error) {
	switch {
	case size > 0 && size <= len(data):
		return size, data[:size], nil
	case atEOF && len(data) > 0:
		return 0, nil, fmt.Errorf("the last record is cut short: %q", data)
	default:
		return 0, nil, nil
	}
}

// scan visits the records of path's Parts. A record is valid only during its visit.
func (f format) scan(path string, visit func(record []byte, startsPart bool) error) error {
	parts, err := Parts(path)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err := f.scanPart(part, visit); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	return nil
}

// scanKeyed visits each line's first field and the rest, without the newline.
func scanKeyed(path string, visit func(key, rest []byte) error) error {
	return textFormat.scan(path, func(line []byte, _ bool) error {
		key, rest, _ := bytes.Cut(line[:len(line)-1], []byte{'\t'})
		return visit(key, rest)
	})
}

func (f format) scanPart(path string, visit func(record []byte, startsPart bool) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	scanner := bufio.NewScanner(file)
	scanner.Buffer(make([]byte, 256<<10), 64<<20)
	scanner.Split(f.split)
	for n := 1; scanner.Scan(); n++ {
		if err := visit(scanner.Bytes(), n == 1); err != nil {
			return fmt.Errorf("record %d: %w", n, err)
		}
	}
	return scanner.Err()
}

// Parts lists a folder's data files by name; a file is its own one part. As in
// Hadoop, a leading dot or underscore hides a file.
func Parts(path string) ([]string, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var parts []string
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_") {
			parts = append(parts, filepath.Join(path, name))
		}
	}
	return parts, nil
}
