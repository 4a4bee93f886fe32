// Package codec turns Go values into bytes and back. Keys are encoded so that byte order is their order.
//
// Reflection runs once, to derive a type's Codec. After that, records are read and written in place.
package codec

import (
	"reflect"
	"unsafe"
)

// View is bytes on loan. Decoding one need not copy.
type View []byte

// Codec encodes the values of one type. It is safe for concurrent use.
type Codec[T any] struct {
	*coder
	direct direct
}

// direct marks the commonest types, which skip the derived functions.
type direct uint8

const (
	derived direct = iota
	directString
	directBytes
	directView
	directInt64
)

// ForKey derives a codec whose encodings sort as the values do, and are equal when they are.
func ForKey[T any]() (Codec[T], error) { return derive[T](role{key: true, last: true}) }

// ForGroup is ForKey for a key that more bytes follow: no encoding is a prefix of another.
func ForGroup[T any]() (Codec[T], error) { return derive[T](role{key: true}) }

// ForValue derives a codec that keeps values exactly.
func ForValue[T any]() (Codec[T], error) { return derive[T](role{last: true}) }

func derive[T any](r role) (Codec[T], error) {
	t := reflect.TypeFor[T]()
	c, err := newCoder(t, r)
	if err != nil {
		return Codec[T]{}, err
	}
	codec := Codec[T]{coder: c}
	switch {
	case hasOwnEncoding(t) || !r.last:
	case t.Kind() == reflect.String:
		codec.direct = directString
	case t == reflect.TypeFor[View]():
		codec.direct = directView
	case isBytes(t):
		codec.direct = directBytes
	case t.Kind() == reflect.Int64 || t.Kind() == reflect.Int && t.Size() == 8:
		codec.direct = directInt64
	}
	return codec, nil
}

func newCoder(t reflect.Type, r role) (*coder, error) {
	return (&deriver{seen: map[request]*coder{}}).derive(t, r)
}

// Marshal encodes one value, for a caller that lacks its type at compile time.
func Marshal(v any) ([]byte, error) {
	cell := reflect.New(reflect.TypeOf(v))
	cell.Elem().Set(reflect.ValueOf(v))
	c, err := newCoder(reflect.TypeOf(v), role{})
	if err != nil {
		return nil, err
	}
	var out writer
	c.encode(&out, cell.UnsafePointer())
	return out.buf, nil
}

// Unmarshal returns the t that Marshal was given.
func Unmarshal(data []byte, t reflect.Type) (reflect.Value, error) {
	cell := reflect.New(t)
	c, err := newCoder(t, role{})
	if err == nil {
		c.decode(&reader{data: data}, cell.UnsafePointer())
	}
	return cell.Elem(), err
}

// Encoder is a Codec with its scratch space, for one goroutine.
type Encoder[T any] struct {
	Codec[T]
	// isBytes is set if a T starts with the pointer and length of its own encoding.
	isBytes bool
	// cell gives the derived functions an address without moving every value to the heap.
	cell T
	out  writer
}

// NewEncoder returns an encoder.
func (c Codec[T]) NewEncoder() *Encoder[T] {
	return &Encoder[T]{Codec: c, isBytes: c.direct != derived && c.direct != directInt64, out: writer{buf: make([]byte, 0, 64)}}
}

// Encode lends v's encoding, for reading only, until the next call. It panics if a type's own encoding fails.
func (e *Encoder[T]) Encode(v T) []byte {
	if e.isBytes {
		return bytesOf(*(*string)(unsafe.Pointer(&v)))
	}
	return e.encodeInto(v)
}

func (e *Encoder[T]) encodeInto(v T) []byte {
	if e.direct == directInt64 {
		return appendInt(e.out.buf[:0], *(*int64)(unsafe.Pointer(&v)))
	}
	e.cell, e.out.buf, e.out.depth = v, e.out.buf[:0], 0
	e.encode(&e.out, unsafe.Pointer(&e.cell))
	return e.out.buf
}

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Decoder is a Codec with its scratch space, for one goroutine.
type Decoder[T any] struct {
	Codec[T]
	cell T
	in   reader
}

// NewDecoder returns a decoder.
func (c Codec[T]) NewDecoder() *Decoder[T] { return &Decoder[T]{Codec: c} }

// Decode returns a value that shares nothing with data, apart from any View in it. It panics if a type's
// own encoding fails.
func (d *Decoder[T]) Decode(data []byte) (v T) {
	switch p := unsafe.Pointer(&v); d.direct {
	case directString:
		*(*string)(p) = d.in.arena.String(data)
	case directBytes:
		*(*[]byte)(p) = d.in.arena.Bytes(data)
	case directView:
		*(*[]byte)(p) = data[:len(data):len(data)]
	case directInt64:
		*(*int64)(p), _ = readInt(data)
	default:
		d.cell, d.in.data = v, data
		d.decode(&d.in, unsafe.Pointer(&d.cell))
		return d.cell
	}
	return v
}

// Unread returns how many bytes followed what a ForGroup codec last decoded.
func (d *Decoder[T]) Unread() int { return len(d.in.data) }

// Borrows reports whether a decoded value may hold a View.
func (c Codec[T]) Borrows() bool {
	return contains(reflect.TypeFor[T](), isView, map[reflect.Type]bool{})
}

// PointerFree reports whether a T may be kept outside the Go heap.
func (c Codec[T]) PointerFree() bool {
	return !contains(reflect.TypeFor[T](), isReference, map[reflect.Type]bool{})
}

func isView(t reflect.Type) bool { return t == reflect.TypeFor[View]() }

func isReference(t reflect.Type) bool {
	return t.Kind() > reflect.Array && t.Kind() != reflect.Struct
}

func contains(t reflect.Type, wanted func(reflect.Type) bool, seen map[reflect.Type]bool) bool {
	if wanted(t) || seen[t] {
		return wanted(t)
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer, reflect.Map:
		return contains(t.Elem(), wanted, seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if contains(field.Type, wanted, seen) {
				return true
			}
		}
	default:
	}
	return false
}
