package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Dialect is a way to spell CSV. The zero value has a header and quotes, and leaves the separator open.
type Dialect struct {
	Separator          byte
	NoHeader, NoQuotes bool
}

// separators are those that a header is tried with.
const separators = ",;\t|"

// Table finds the wanted columns in the rows of one CSV file.
type Table struct {
	Dialect
	header    []byte
	headerAt  int64
	width     int
	positions []int // of the wanted columns
	// padded is set if a blank follows each of the header's separators, so that it is no part of a field.
	padded bool

	fields, cells [][]byte
	unescaped     []byte
}

// readHeader settles the separator: it is the one with which the header has every wanted column.
func (in *Input) readHeader(layout Layout) (*Table, error) {
	if layout.NoHeader {
		t := &Table{Dialect: layout.Dialect, headerAt: -1, width: len(layout.Columns)}
		t.Separator = cmp.Or(t.Separator, ',')
		for i := range layout.Columns {
			t.positions = append(t.positions, i)
		}
		return t, nil
	}
	candidates := []byte(separators)
	if layout.Separator != 0 {
		candidates = []byte{layout.Separator}
	}
	var best *Table
	var refusal error
	for _, layout.Separator = range candidates {
		t, err := in.firstRow(layout)
		if err != nil || t.header == nil { // a file with no rows is empty input
			return t, err
		}
		if err = t.findColumns(layout.Columns); err == nil {
			return t, nil
		}
		if best == nil || t.width > best.width {
			best, refusal = t, err
		}
	}
	return nil, &BadInputError{in.split.Path, best.headerAt, refusal.Error()}
}

func (in *Input) firstRow(layout Layout) (*Table, error) {
	whole := in.split
	whole.Start, whole.Length = 0, whole.FileSize
	rows, err := in.openLines(whole, layout, new(int64))
	if err != nil {
		return nil, err
	}
	defer rows.finish()
	t := &Table{Dialect: layout.Dialect}
	for offset, row, ok := rows.Next(); ok; offset, row, ok = rows.Next() {
		if len(bytes.Trim(row, separators+" ")) > 0 {
			t.header, t.headerAt = bytes.Clone(row), offset
			break
		}
	}
	return t, rows.Err()
}

// ColumnKey is what two names of one column have in common: "User ID" is user_id, and UserID.
func ColumnKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '\ufeff' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func (t *Table) findColumns(wanted []string) error {
	if err := t.cut(t.header); err != nil {
		return fmt.Errorf("the header %.200q: %w", t.header, err)
	}
	t.width = len(t.fields)
	t.padded = t.width > 1 && !slices.ContainsFunc(t.fields[1:], func(field []byte) bool { return !bytes.HasPrefix(field, []byte(" ")) })
	names := make([]string, t.width)
	for i, field := range t.fields {
		names[i] = string(t.unquote(field))
	}
	for _, column := range wanted {
		var exact, alike []int
		for i, name := range names {
			if name == column {
				exact = append(exact, i)
			}
			if ColumnKey(name) == ColumnKey(column) {
				alike = append(alike, i)
			}
		}
		switch {
		case len(exact) == 1:
			t.positions = append(t.positions, exact[0])
		case len(alike) == 1:
			t.positions = append(t.positions, alike[0])
		case len(alike) > 1:
			return fmt.Errorf("columns %d and %d of the header, %q and %q, could both be %q; rename one", alike[0]+1, alike[1]+1, names[alike[0]], names[alike[1]], column)
		default:
			return fmt.Errorf("the header has no column %q, only %.60q: name one with the tag `csv:\"name\"`, remove any lines above the header, "+
				"or say with a Dialect that the file has no header or another separator", column, names[:min(len(names), 50)])
		}
	}
	return nil
}

// Skips reports whether a row holds no data: it is blank, or the header, which comes again in files
// that were joined with cat.
func (t *Table) Skips(offset int64, row []byte) bool {
	if offset <= t.headerAt || t.width == 0 || t.width > 1 && bytes.Equal(bytes.TrimPrefix(row, []byte(byteOrderMark)), t.header) {
		return true
	}
	for _, b := range row {
		if b != t.Separator && b != ' ' && b != '\t' {
			return false
		}
	}
	return true
}

// Cells lends the wanted columns of a row, until the next call.
func (t *Table) Cells(row []byte) ([][]byte, error) {
	if err := t.cut(row); err != nil {
		return nil, err
	}
	if t.padded {
		if err := t.unpad(); err != nil {
			return nil, err
		}
	}
	for len(t.fields) > t.width && len(t.fields[len(t.fields)-1]) == 0 {
		t.fields = t.fields[:len(t.fields)-1]
	}
	if len(t.fields) != t.width {
		return nil, t.wrongWidth()
	}
	t.cells, t.unescaped = t.cells[:0], t.unescaped[:0]
	for _, position := range t.positions {
		t.cells = append(t.cells, t.unquote(t.fields[position]))
	}
	return t.cells, nil
}

func (t *Table) unpad() error {
	for i := 1; i < len(t.fields); i++ {
		if !t.NoQuotes && bytes.HasPrefix(t.fields[i], []byte(` "`)) { // rows were cut as if that quote were text
			return fmt.Errorf("field %d: a blank stands before its quote, which must come straight after the separator%s", i+1, noQuotesHint)
		}
		t.fields[i] = bytes.TrimPrefix(t.fields[i], []byte(" "))
	}
	return nil
}

func (t *Table) wrongWidth() error {
	model := "header"
	if t.NoHeader {
		model = "struct"
	}
	return fmt.Errorf("the %s has %d fields, but the row has %d, with %q between them", model, t.width, len(t.fields), t.Separator)
}

// cut finds the fields of a row, and leaves their quotes on.
func (t *Table) cut(row []byte) error {
	t.fields = t.fields[:0]
	for {
		end := 0
		if len(row) == 0 || row[0] != '"' || t.NoQuotes {
			if end = bytes.IndexByte(row, t.Separator); end < 0 {
				end = len(row)
			}
		} else {
			for end < len(row) && row[end] == '"' { // the opening quote, or the second of a pair
				closing := bytes.IndexByte(row[end+1:], '"')
				if closing < 0 {
					return fmt.Errorf("field %d: %w", len(t.fields)+1, errNeverClosed)
				}
				end += closing + 2
			}
			if end < len(row) && row[end] != t.Separator {
				return fmt.Errorf("field %d: %w", len(t.fields)+1, errAfterQuote)
			}
		}
		t.fields = append(t.fields, row[:end])
		if end == len(row) {
			return nil
		}
		row = row[end+1:]
	}
}

const noQuotesHint = "; if this file's quotes are plain text, read it with Dialect{NoQuotes: true}"

var (
	errNeverClosed = errors.New("its quote is never closed" + noQuotesHint)
	errAfterQuote  = errors.New(`it goes on after its closing quote, and a quote inside quotes must be written ""` + noQuotesHint)
)

// unquote also makes CRLF into LF, so that it does not matter which system saved the file.
func (t *Table) unquote(field []byte) []byte {
	if len(field) == 0 || field[0] != '"' || t.NoQuotes {
		return field
	}
	field = field[1 : len(field)-1]
	if bytes.IndexByte(field, '"') < 0 && bytes.IndexByte(field, '\r') < 0 {
		return field
	}
	start := len(t.unescaped)
	for i := 0; i < len(field); i++ {
		if field[i] == '"' || field[i] == '\r' && i+1 < len(field) && field[i+1] == '\n' {
			i++
		}
		t.unescaped = append(t.unescaped, field[i])
	}
	return t.unescaped[start:]
}

// AppendRow writes a row, with quotes where a cell needs them. If the dialect has none, unfit is the
// first such cell; else it is -1.
func (d Dialect) AppendRow(dst []byte, cells int, appendCell func(dst []byte, cell int) []byte) (_ []byte, unfit int) {
	row, blank := len(dst), !d.NoQuotes
	for cell := range cells {
		if cell > 0 {
			dst = append(dst, d.Separator)
		}
		start := len(dst)
		dst = appendCell(dst, cell)
		needsQuotes := false
		for _, b := range dst[start:] {
			needsQuotes = needsQuotes || b == d.Separator || b == '\n' || b == '\r' || b == '"' && !d.NoQuotes
			blank = blank && (b == ' ' || b == '\t')
		}
		// A reader passes over a blank row, but not over one that has quotes.
		if needsQuotes || blank && cell == cells-1 {
			if d.NoQuotes {
				return dst[:row], cell
			}
			escaped := bytes.ReplaceAll(dst[start:], []byte(`"`), []byte(`""`))
			dst = append(append(append(dst[:start], '"'), escaped...), '"')
		}
	}
	return append(dst, '\n'), -1
}
