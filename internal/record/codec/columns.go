package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// Column is one field of a value as text. A struct has one for each field, those of inner structs too.
type Column struct {
	// Path is the fields that lead to it; empty if the value is not a struct.
	Path   []reflect.StructField
	Type   reflect.Type
	Offset uintptr
	// Append writes the field at p. It panics if a type's own method fails. Only Columns sets it.
	Append func(dst []byte, p unsafe.Pointer) []byte
	// Parse reads it. Only InputColumns sets it.
	Parse CellParser
}

// Columns derives the text form of t. A struct with no fields has none.
func Columns(t reflect.Type) ([]Column, error) { return columnsOf(t, nil) }

func columnsOf(t reflect.Type, within []reflect.Type) (columns []Column, err error) {
	if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct && textAppender(t.Elem()) == nil && !slices.Contains(within, t.Elem()) {
		columns, err = columnsOf(t.Elem(), within)
		for i, inner := range columns {
			columns[i].Offset = 0 // that of the pointer; behind a nil one, each column is empty
			columns[i].Append = func(dst []byte, p unsafe.Pointer) []byte {
				if p = *(*unsafe.Pointer)(p); p == nil {
					return dst
				}
				return inner.Append(dst, unsafe.Add(p, inner.Offset))
			}
		}
		return columns, err
	}
	if appender := textAppender(t); appender != nil {
		if implements[fmt.Stringer](t) || t.Kind() == reflect.Pointer && implements[fmt.Stringer](t.Elem()) {
			return []Column{{Type: t, Append: appender}}, nil
		}
		return []Column{{Type: t, Append: appender}}, checkJSONOutput(t)
	}
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s has no text form: use a concrete type, or give it a String method", t)
	}
	return fieldColumns(t, func(field reflect.Type) ([]Column, error) { return columnsOf(field, append(slices.Clip(within), t)) })
}

// InputColumns is Columns for reading, where other methods decide which structs are one column.
func InputColumns(t reflect.Type) ([]Column, error) {
	parse, err := cellParserFor(t)
	if err != nil && t.Kind() == reflect.Struct {
		return fieldColumns(t, InputColumns)
	}
	return []Column{{Type: t, Parse: parse}}, err
}

func fieldColumns(t reflect.Type, columnsOf func(reflect.Type) ([]Column, error)) (columns []Column, err error) {
	fields, err := Fields(t)
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		if field.Tag.Get("csv") == "-" {
			continue
		}
		inner, err := columnsOf(field.Type)
		if err != nil {
			return nil, fmt.Errorf("field %s of %s: %w", field.Name, t, err)
		}
		for _, column := range inner {
			column.Path, column.Offset = append([]reflect.StructField{field}, column.Path...), field.Offset+column.Offset
			columns = append(columns, column)
		}
	}
	return columns, nil
}

// Names returns a header for the columns. Each goes by its field's csv tag, json tag or name, and where
// two would be alike, by those of the fields around them too: left.id and right.id.
func Names(columns []Column, normal func(string) string) []string {
	names, depths := make([]string, len(columns)), make([]int, len(columns))
	for again := true; again; {
		uses := map[string]int{}
		for i, column := range columns {
			var parts []string
			for _, field := range column.Path[max(len(column.Path)-1-depths[i], 0):] {
				parts = append(parts, cmp.Or(tagName(field, "csv"), tagName(field, "json"), field.Name))
			}
			names[i] = strings.Join(parts, ".")
			uses[normal(names[i])]++
		}
		again = false
		for i, column := range columns {
			if uses[normal(names[i])] > 1 && depths[i] < len(column.Path)-1 {
				depths[i]++
				again = true
			}
		}
	}
	return names
}

func tagName(field reflect.StructField, key string) string {
	if name, _, _ := strings.Cut(field.Tag.Get(key), ","); name != "-" {
		return name
	}
	return ""
}

// CellParser sets the value at p from a cell that is on loan.
type CellParser func(cell []byte, p unsafe.Pointer, arena *Arena) error

// cellParserFor is ParserFor for a table. Blanks around all but text are dropped.
func cellParserFor(t reflect.Type) (CellParser, error) {
	parse, err := ParserFor(t)
	target := t
	if t.Kind() == reflect.Pointer {
		target = t.Elem()
	}
	switch {
	case isView(t):
		return func(cell []byte, p unsafe.Pointer, _ *Arena) error { *(*View)(p) = slices.Clip(cell); return nil }, nil
	case target.Kind() == reflect.String || isBytes(target):
		return func(cell []byte, p unsafe.Pointer, arena *Arena) error { return parse(arena.String(cell), p) }, err
	default: // these parsers keep nothing of their text
		return func(cell []byte, p unsafe.Pointer, _ *Arena) error {
			return parse(strings.TrimSpace(unsafe.String(unsafe.SliceData(cell), len(cell))), p)
		}, err
	}
}
