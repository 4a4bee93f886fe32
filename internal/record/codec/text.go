package codec

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/goccy/go-json"
)

type appender = func(dst []byte, p unsafe.Pointer) []byte

func textAppender(t reflect.Type) appender {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return func(dst []byte, p unsafe.Pointer) []byte { return (*time.Time)(p).AppendFormat(dst, time.RFC3339Nano) }
	case implementsText[encoding.TextMarshaler](t):
		return byMethod(t, func(v any) ([]byte, error) { return v.(encoding.TextMarshaler).MarshalText() })
	case implements[fmt.Stringer](t):
		return byMethod(t, func(v any) ([]byte, error) { return bytesOf(v.(fmt.Stringer).String()), nil })
	case kind == reflect.String || isBytes(t):
		return func(dst []byte, p unsafe.Pointer) []byte { return append(dst, *(*string)(p)...) }
	case kind == reflect.Bool:
		return func(dst []byte, p unsafe.Pointer) []byte { return strconv.AppendBool(dst, *(*bool)(p)) }
	case kind >= reflect.Int && kind <= reflect.Int64:
		return map[uintptr]appender{1: appendDecimal[int8], 2: appendDecimal[int16], 4: appendDecimal[int32], 8: appendDecimal[int64]}[t.Size()]
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return map[uintptr]appender{1: appendDecimal[uint8], 2: appendDecimal[uint16], 4: appendDecimal[uint32], 8: appendDecimal[uint64]}[t.Size()]
	case kind == reflect.Float32:
		return appendFloat[float32]
	case kind == reflect.Float64:
		return appendFloat[float64]
	case kind == reflect.Pointer && t.Elem().Kind() != reflect.Pointer && textAppender(t.Elem()) != nil:
		target := textAppender(t.Elem())
		return func(dst []byte, p unsafe.Pointer) []byte {
			if p = *(*unsafe.Pointer)(p); p == nil {
				return dst
			}
			return target(dst, p)
		}
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map || kind == reflect.Pointer:
		return byMethod(t, func(v any) ([]byte, error) { return json.MarshalWithOption(v, jsonOptions...) })
	default:
		return nil
	}
}

func byMethod(t reflect.Type, text func(pointer any) ([]byte, error)) appender {
	return func(dst []byte, p unsafe.Pointer) []byte {
		data, err := text(reflect.NewAt(t, p).Interface())
		if err != nil {
			panic(fmt.Errorf("write a %s as text: %w", t, err))
		}
		return append(dst, data...)
	}
}

func appendDecimal[N integer](dst []byte, p unsafe.Pointer) []byte {
	if n := *(*N)(p); n < 0 {
		return strconv.AppendInt(dst, int64(n), 10)
	}
	return strconv.AppendUint(dst, uint64(*(*N)(p)), 10)
}

// appendFloat writes the shortest text that reads back the same, with an exponent only where JSON has one.
func appendFloat[F float32 | float64](dst []byte, p unsafe.Pointer) []byte {
	f, style := float64(*(*F)(p)), byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		style = 'e'
	}
	return strconv.AppendFloat(dst, f, style, -1, int(8*unsafe.Sizeof(F(0))))
}
