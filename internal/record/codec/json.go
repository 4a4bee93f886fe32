package codec

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/goccy/go-json"
)

// Bytes that are not UTF-8 are left as they are, since replacing them could make two keys one.
var jsonOptions = []json.EncodeOptionFunc{json.DisableHTMLEscape(), json.DisableNormalizeUTF8()}

// CheckJSONInput refuses a type that reading JSON would leave a part of out.
func CheckJSONInput(t reflect.Type) error { return checkJSON(t, false, map[reflect.Type]bool{}) }

func checkJSONOutput(t reflect.Type) error { return checkJSON(t, true, map[reflect.Type]bool{}) }

func writesOwnJSON(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func checkJSON(t reflect.Type, writing bool, seen map[reflect.Type]bool) error {
	hasOwn := implements[json.Unmarshaler](t) || implements[encoding.TextUnmarshaler](t)
	if writing {
		hasOwn = implements[json.Marshaler](t) || implements[encoding.TextMarshaler](t)
	}
	if seen[t] || hasOwn {
		return nil
	}
	if writing && t.Kind() == reflect.Map && !writesOwnJSON(t.Elem()) && writesOwnJSON(reflect.PointerTo(t.Elem())) {
		return fmt.Errorf("in a %s, JSON cannot call the methods of *%s: make the map hold pointers", t, t.Elem())
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer, reflect.Map:
		return checkJSON(t.Elem(), writing, seen)
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return fmt.Errorf("%s has no JSON form", t)
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Tag.Get("json") == "-" || field.Name == "_" || !field.IsExported() && field.Tag.Get(Tag) == "-" {
				continue
			}
			if !field.IsExported() && !isEmbeddedStruct(field) {
				return fmt.Errorf("field %s of %s is unexported, so JSON would leave it out: export it, or tag it `json:\"-\"`", field.Name, t)
			}
			if err := checkJSON(field.Type, writing, seen); err != nil {
				return fmt.Errorf("field %s of %s: %w", field.Name, t, err)
			}
		}
	default:
	}
	return nil
}

func isEmbeddedStruct(field reflect.StructField) bool {
	return field.Anonymous && field.Type.Kind() == reflect.Struct
}

// DecodeJSON reads one line into the zero value at v.
func DecodeJSON[T any](line []byte, v *T) error {
	if !utf8.Valid(line) {
		return errors.New("it is not UTF-8, as JSON must be; convert the file with iconv")
	}
	err := json.Unmarshal(line, v)
	if err == nil && line[0] != 'n' {
		return nil
	}
	isStruct := reflect.TypeFor[T]().Kind() == reflect.Struct
	switch {
	case err == nil && isStruct:
		return errors.New("it is null, and not an object")
	case errors.As(err, new(*time.ParseError)):
		return fmt.Errorf("%w; a time.Time takes only the form 2006-01-02T15:04:05Z, so read any other as a string", err)
	case err != nil && (isStruct && line[0] == '[' || len(line) == 1 || line[len(line)-1] == ','):
		return fmt.Errorf("%w; JSON Lines has one whole value on each line, which jq -c makes of indented JSON, and jq -c '.[]' of an array", err)
	default:
		return err
	}
}

// JSONRecords derives how a key and a value are written as one JSON value. The fields of structs stand
// side by side, and any other key or value goes by that word. With no key, the value stands alone.
//
// It takes pointers, since JSON passes over a method with a pointer receiver otherwise.
func JSONRecords[K, V any]() (func(dst []byte, key *K, val *V) ([]byte, error), error) {
	keyType, valueType := reflect.TypeFor[K](), reflect.TypeFor[V]()
	if err := cmp.Or(checkJSONOutput(keyType), checkJSONOutput(valueType)); err != nil {
		return nil, err
	}
	keyNames, valueNames := jsonNames(keyType, "key"), jsonNames(valueType, "value")
	for _, name := range keyNames {
		if slices.ContainsFunc(valueNames, func(other string) bool { return strings.EqualFold(name, other) }) {
			return nil, fmt.Errorf("the key and the value would both write the field %q: rename one with a json tag, or drop the keys with Values", name)
		}
	}
	flatKey, flatValue := isFlattened(keyType), isFlattened(valueType)
	return func(dst []byte, key *K, val *V) ([]byte, error) {
		start := len(dst)
		keyJSON, keyErr := json.MarshalOf(key, jsonOptions...)
		valueJSON, valueErr := json.MarshalOf(val, jsonOptions...)
		switch err := cmp.Or(keyErr, valueErr); {
		case err != nil:
			return dst, err
		case len(keyNames) == 0:
			dst = append(dst, valueJSON...)
		default:
			dst = appendMembers(appendMembers(append(dst, '{'), `"key":`, keyJSON, flatKey), `"value":`, valueJSON, flatValue)
			dst = append(bytes.TrimSuffix(dst, []byte(",")), '}')
		}
		if !utf8.Valid(dst[start:]) {
			return dst, fmt.Errorf("%.200q is not UTF-8, as JSON must be: convert the text, or make it a []byte", dst[start:])
		}
		return dst, nil
	}, nil
}

func isFlattened(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !writesOwnJSON(reflect.PointerTo(t))
}

func jsonNames(t reflect.Type, alone string) (names []string) {
	if !isFlattened(t) {
		return []string{alone}
	}
	for field := range t.Fields() {
		switch name := tagName(field, "json"); {
		case field.Tag.Get("json") == "-":
		case name == "" && isEmbeddedStruct(field):
			names = append(names, jsonNames(field.Type, field.Name)...)
		case field.IsExported():
			names = append(names, cmp.Or(name, field.Name))
		}
	}
	return names
}

// appendMembers ends each member with a comma.
func appendMembers(dst []byte, label string, encoded []byte, flat bool) []byte {
	if !flat {
		return append(append(append(dst, label...), encoded...), ',')
	}
	if members := encoded[1 : len(encoded)-1]; len(members) > 0 {
		return append(append(dst, members...), ',')
	}
	return dst
}
