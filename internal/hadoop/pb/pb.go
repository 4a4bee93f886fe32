// Package pb spells tagged structs as protocol buffers. Generated code will not do: the HDFS library has
// registered Hadoop's package names, and we need few of the fields.
//
// A tag is the field's number, as in `pb:"3"`. Hadoop tells an absent field from a zero, so a field is
// always sent, unless it is a nil pointer or slice or has the option omitzero. The options zigzag and fixed
// choose an integer's encoding.
package pb

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// Raw is a message that is only passed on.
type Raw = []byte

type field struct {
	index                   int
	number                  protowire.Number
	omitZero, zigzag, fixed bool
}

var fieldsByType sync.Map

func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	var fields []field
	for i := range t.NumField() {
		text, option, _ := strings.Cut(t.Field(i).Tag.Get("pb"), ",")
		if number, err := strconv.Atoi(text); err == nil {
			fields = append(fields, field{i, protowire.Number(number), option == "omitzero", option == "zigzag", option == "fixed"})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// Marshal encodes a struct.
func Marshal(message any) []byte {
	return appendStruct([]byte{}, reflect.Indirect(reflect.ValueOf(message)))
}

// AppendDelimited adds a struct behind its length.
func AppendDelimited(dst []byte, message any) []byte {
	return protowire.AppendBytes(dst, Marshal(message))
}

func appendStruct(dst []byte, message reflect.Value) []byte {
	for _, f := range fieldsOf(message.Type()) {
		if value := message.Field(f.index); !f.omitZero || !value.IsZero() {
			dst = f.append(dst, value)
		}
	}
	return dst
}

func isBytes(v reflect.Value) bool { return v.Type() == reflect.TypeFor[[]byte]() }

func (f field) append(dst []byte, v reflect.Value) []byte {
	tag := func(t protowire.Type) []byte { return protowire.AppendTag(dst, f.number, t) }
	switch kind := v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice) && v.IsNil():
		return dst
	case kind == reflect.Pointer:
		return f.append(dst, v.Elem())
	case isBytes(v):
		return protowire.AppendBytes(tag(protowire.BytesType), v.Bytes())
	case kind == reflect.Slice:
		for _, item := range v.Seq2() {
			dst = f.append(dst, item)
		}
		return dst
	case kind == reflect.String:
		return protowire.AppendString(tag(protowire.BytesType), v.String())
	case kind == reflect.Struct:
		return protowire.AppendBytes(tag(protowire.BytesType), appendStruct(nil, v))
	case kind == reflect.Bool:
		return protowire.AppendVarint(tag(protowire.VarintType), protowire.EncodeBool(v.Bool()))
	case kind == reflect.Float32:
		return protowire.AppendFixed32(tag(protowire.Fixed32Type), math.Float32bits(float32(v.Float())))
	case f.fixed && kind == reflect.Int32:
		return protowire.AppendFixed32(tag(protowire.Fixed32Type), uint32(v.Int()))
	case f.fixed:
		return protowire.AppendFixed64(tag(protowire.Fixed64Type), uint64(v.Int()))
	case f.zigzag:
		return protowire.AppendVarint(tag(protowire.VarintType), protowire.EncodeZigZag(v.Int()))
	default:
		return protowire.AppendVarint(tag(protowire.VarintType), uint64(v.Int()))
	}
}

// Unmarshal fills the struct that message points to, and passes over other fields. Bytes alias data.
func Unmarshal(data []byte, message any) error {
	return readStruct(data, reflect.ValueOf(message).Elem())
}

// CutDelimited reads a message behind its length, and returns what follows it.
func CutDelimited(data []byte, message any) (rest []byte, err error) {
	body, size := protowire.ConsumeBytes(data)
	if size < 0 {
		return nil, protowire.ParseError(size)
	}
	return data[size:], Unmarshal(body, message)
}

func readStruct(data []byte, message reflect.Value) error {
	fields := fieldsOf(message.Type())
	for len(data) > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			return fmt.Errorf("read a %s: %w", message.Type(), protowire.ParseError(size))
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		for _, f := range fields {
			if f.number != number {
				continue
			}
			if err := f.read(data[tagSize:size], wireType, message.Field(f.index)); err != nil {
				return err
			}
		}
		data = data[size:]
	}
	return nil
}

// read takes a value that is known to be whole.
func (f field) read(data []byte, wireType protowire.Type, v reflect.Value) error {
	number, _ := protowire.ConsumeVarint(data)
	body, _ := protowire.ConsumeBytes(data)
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return f.read(data, wireType, v.Elem())
	case kind == reflect.Slice && !isBytes(v):
		v.Grow(1)
		v.SetLen(v.Len() + 1)
		return f.read(data, wireType, v.Index(v.Len()-1))
	case wireType == protowire.BytesType && isBytes(v):
		v.SetBytes(body)
	case wireType == protowire.BytesType && kind == reflect.String:
		v.SetString(string(body))
	case wireType == protowire.BytesType && kind == reflect.Struct:
		return readStruct(body, v)
	case wireType == protowire.Fixed32Type && kind == reflect.Float32:
		bits, _ := protowire.ConsumeFixed32(data)
		v.SetFloat(float64(math.Float32frombits(bits)))
	case wireType == protowire.VarintType && kind == reflect.Bool:
		v.SetBool(number != 0)
	case wireType == protowire.VarintType && v.CanInt() && f.zigzag:
		v.SetInt(protowire.DecodeZigZag(number))
	case wireType == protowire.VarintType && v.CanInt():
		v.SetInt(int64(number))
	default:
		return fmt.Errorf("field %d has wire type %d, which does not fit a %s", f.number, wireType, v.Type())
	}
	return nil
}
