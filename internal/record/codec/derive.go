package codec

import (
	"encoding"
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

// Tag is the key of the struct tags that codecs read: "desc" sorts a key's field downward, and "-"
// leaves a field out.
const Tag = "rackfold"

type writer struct {
	buf   []byte
	depth int
}

type reader struct {
	data     []byte
	arena    Arena
	inverted []byte
}

// coder writes the value at p, or reads into the zero value at p.
type coder struct {
	encode func(w *writer, p unsafe.Pointer)
	decode func(r *reader, p unsafe.Pointer)
}

// role is where a value stands.
type role struct {
	key bool
	// last is set if nothing follows, so that a string needs no length or ending.
	last bool
}

type request struct {
	t reflect.Type
	role
}

// deriver remembers its coders, unfinished ones too, so that a type may refer to itself.
type deriver struct{ seen map[request]*coder }

func (d *deriver) derive(t reflect.Type, r role) (*coder, error) {
	if c := d.seen[request{t, r}]; c != nil {
		return c, nil
	}
	c := new(coder)
	d.seen[request{t, r}] = c
	var err error
	*c, err = d.build(t, r)
	return c, err
}

func (d *deriver) build(t reflect.Type, r role) (coder, error) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return timeCoder(r.key), nil
	case hasOwnEncoding(t):
		return ownCoder(t, r), nil
	case kind == reflect.Bool:
		return integerCoder[uint8](), nil
	case kind >= reflect.Int && kind <= reflect.Int64:
		return map[uintptr]coder{1: integerCoder[int8](), 2: integerCoder[int16](), 4: integerCoder[int32](), 8: integerCoder[int64]()}[t.Size()], nil
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return map[uintptr]coder{1: integerCoder[uint8](), 2: integerCoder[uint16](), 4: integerCoder[uint32](), 8: integerCoder[uint64]()}[t.Size()], nil
	case kind == reflect.Float32:
		return floatCoder[float32](r.key), nil
	case kind == reflect.Float64:
		return floatCoder[float64](r.key), nil
	case kind == reflect.String:
		return stringCoder(r, storeString), nil
	case isView(t) && !r.key: // inside a key it is copied, since it may be read from a scratch buffer
		return stringCoder(r, storeView), nil
	case isBytes(t):
		return stringCoder(r, storeBytes), nil
	case kind == reflect.Struct:
		return d.structCoder(t, r)
	case kind == reflect.Array:
		return d.arrayCoder(t, r)
	case kind != reflect.Slice && kind != reflect.Map && kind != reflect.Pointer:
		return coder{}, fmt.Errorf("%s cannot be stored: use a concrete type of numbers, strings, times, structs, slices and maps", t)
	case r.key:
		return coder{}, fmt.Errorf("%s has no order: a key is made of numbers, strings, bytes, bools, times, arrays and structs", t)
	case kind == reflect.Slice:
		return d.sliceCoder(t)
	case kind == reflect.Map:
		return d.mapCoder(t)
	default:
		return d.pointerCoder(t)
	}
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// implements is false for a struct that may only have the method from a field embedded beside others:
// that method would leave the others out.
func implements[I any](t reflect.Type) bool {
	has := func(t reflect.Type) bool {
		return t.Implements(reflect.TypeFor[I]()) || reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
	}
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface || !has(t) {
		return false
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous && has(field.Type) {
				return false
			}
		}
	}
	return true
}

// implementsText also holds for a struct that only wraps another, such as a date with its own spelling.
func implementsText[I any](t reflect.Type) bool {
	wraps := t.Kind() == reflect.Struct && t.NumField() == 1 && isEmbeddedStruct(t.Field(0))
	return implements[I](t) || wraps && reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func hasOwnEncoding(t reflect.Type) bool {
	return implements[encoding.BinaryUnmarshaler](t) && (implements[encoding.BinaryAppender](t) || implements[encoding.BinaryMarshaler](t))
}

func ownCoder(t reflect.Type, role role) coder {
	appends := implements[encoding.BinaryAppender](t)
	return coder{
		func(w *writer, p unsafe.Pointer) {
			var data []byte
			var err error
			if value := reflect.NewAt(t, p).Interface(); appends {
				data, err = value.(encoding.BinaryAppender).AppendBinary(nil)
			} else {
				data, err = value.(encoding.BinaryMarshaler).MarshalBinary()
			}
			if err != nil {
				panic(fmt.Errorf("encode a %s: %w", t, err))
			}
			w.string(data, role)
		},
		func(r *reader, p unsafe.Pointer) {
			// The copy protects a method that keeps its argument.
			if err := reflect.NewAt(t, p).Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(r.arena.Bytes(r.string(role))); err != nil {
				panic(fmt.Errorf("decode a %s: %w", t, err))
			}
		},
	}
}

// Fields returns the fields of a struct that are stored, or why it would lose data.
func Fields(t reflect.Type) ([]reflect.StructField, error) {
	var fields []reflect.StructField
	for field := range t.Fields() {
		switch tag := field.Tag.Get(Tag); {
		case tag == "-" || field.Name == "_":
		case tag != "" && tag != "desc":
			return nil, fmt.Errorf(`field %s of %s has the tag %s:%q, but only "desc" and "-" mean anything`, field.Name, t, Tag, tag)
		case !field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct):
			return nil, fmt.Errorf("field %s of %s is unexported: export it, tag it `%s:\"-\"` to leave it out, or give the type MarshalBinary and UnmarshalBinary", field.Name, t, Tag)
		default:
			fields = append(fields, field)
		}
	}
	return fields, nil
}

func (d *deriver) structCoder(t reflect.Type, r role) (coder, error) {
	fields, err := Fields(t)
	if err != nil {
		return coder{}, err
	}
	type part struct {
		offset uintptr
		*coder
	}
	parts := make([]part, len(fields))
	for i, field := range fields {
		downward := r.key && field.Tag.Get(Tag) == "desc"
		c, err := d.derive(field.Type, role{r.key, r.last && i == len(fields)-1 && !downward})
		if err != nil {
			return coder{}, fmt.Errorf("field %s of %s: %w", field.Name, t, err)
		}
		if downward {
			c = inverted(c)
		}
		parts[i] = part{field.Offset, c}
	}
	return coder{
		func(w *writer, p unsafe.Pointer) {
			for _, part := range parts {
				part.encode(w, unsafe.Add(p, part.offset))
			}
		},
		func(r *reader, p unsafe.Pointer) {
			for _, part := range parts {
				part.decode(r, unsafe.Add(p, part.offset))
			}
		},
	}, nil
}

// inverted reverses the order of a coder, none of whose encodings may be a prefix of another.
func inverted(c *coder) *coder {
	invert := func(data []byte) {
		for i := range data {
			data[i] = ^data[i]
		}
	}
	return &coder{
		func(w *writer, p unsafe.Pointer) {
			start := len(w.buf)
			c.encode(w, p)
			invert(w.buf[start:])
		},
		func(r *reader, p unsafe.Pointer) {
			stored, scratch := r.data, r.inverted[:0]
			scratch = append(scratch, stored...)
			invert(scratch)
			r.data, r.inverted = scratch, nil // a field inside this one must find its own scratch
			c.decode(r, p)
			r.data, r.inverted = stored[len(stored)-len(r.data):], scratch
		},
	}
}
