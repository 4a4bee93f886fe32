package codec

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-json"
)

// CheckJSONNames finds a field with no tag that stays zero only because the line spells its name
// otherwise, as user_id for UserID. normal makes such names alike.
func CheckJSONNames(line []byte, t reflect.Type, normal func(string) string) error {
	var object map[string]json.RawMessage
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || implements[json.Unmarshaler](t) || json.Unmarshal(line, &object) != nil {
		return nil //nolint:nilerr // a line that is no object is reported when it is decoded
	}
	names := slices.Sorted(maps.Keys(object))
	for _, field := range reflect.VisibleFields(t) {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		exact := slices.IndexFunc(names, func(name string) bool { return name == tag || tag == "" && strings.EqualFold(name, field.Name) })
		near := slices.IndexFunc(names, func(name string) bool { return normal(name) == normal(field.Name) })
		switch {
		case !field.IsExported() || field.Anonymous || tag == "-":
		case exact >= 0:
			if err := CheckJSONNames(object[names[exact]], field.Type, normal); err != nil {
				return err
			}
		case near >= 0 && tag == "":
			return fmt.Errorf("field %s of %s would stay zero, since the line calls it %q; tag it `json:%[3]q`", field.Name, t, names[near])
		}
	}
	return nil
}
