package codec

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"
)

// Parser sets the value at p from text, which it may keep.
type Parser func(text string, p unsafe.Pointer) error

// ParserFor derives how a type is read from a command line or a column of a table.
func ParserFor(t reflect.Type) (Parser, error) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return parser("a time such as 2006-01-02, 2006-01-02 15:04:05 or 2006-01-02T15:04:05Z", parseTime), nil
	case t == reflect.TypeFor[time.Duration]():
		return parser("a duration such as 1h30m", time.ParseDuration), nil
	case implementsText[encoding.TextUnmarshaler](t):
		return func(text string, p unsafe.Pointer) error {
			return reflect.NewAt(t, p).Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		}, nil
	case kind == reflect.String:
		return func(text string, p unsafe.Pointer) error { *(*string)(p) = text; return nil }, nil
	case isBytes(t):
		return func(text string, p unsafe.Pointer) error { *(*[]byte)(p) = []byte(text); return nil }, nil
	case kind == reflect.Bool:
		return parser("true or false", strconv.ParseBool), nil
	case kind >= reflect.Int && kind <= reflect.Int64:
		return map[uintptr]Parser{1: intParser[int8](), 2: intParser[int16](), 4: intParser[int32](), 8: intParser[int64]()}[t.Size()], nil
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return map[uintptr]Parser{1: uintParser[uint8](), 2: uintParser[uint16](), 4: uintParser[uint32](), 8: uintParser[uint64]()}[t.Size()], nil
	case kind == reflect.Float32:
		return floatParser[float32](), nil
	case kind == reflect.Float64:
		return floatParser[float64](), nil
	case kind == reflect.Pointer:
		target, err := ParserFor(t.Elem())
		return func(text string, p unsafe.Pointer) error {
			if text == "" {
				*(*unsafe.Pointer)(p) = nil
				return nil
			}
			*(*unsafe.Pointer)(p) = reflect.New(t.Elem()).UnsafePointer()
			return target(text, *(*unsafe.Pointer)(p))
		}, err
	default:
		return nil, fmt.Errorf("a %s cannot be read from text: use a string, a number, a bool or a time, or give it an UnmarshalText method", t)
	}
}

// SpellingError is text that is not a value of Type.
type SpellingError struct {
	Type reflect.Type
	error
}

func parser[T any](wanted string, parse func(string) (T, error)) Parser {
	return func(text string, p unsafe.Pointer) error {
		value, err := parse(text)
		switch {
		case err == nil:
			*(*T)(p) = value
			return nil
		case errors.Is(err, strconv.ErrRange):
			return fmt.Errorf("%.100q is out of range for %T", text, value)
		default:
			return SpellingError{reflect.TypeFor[T](), fmt.Errorf("%.100q is not %s", text, wanted)}
		}
	}
}

func intParser[N integer]() Parser {
	return parser("a whole number", func(text string) (N, error) {
		n, err := strconv.ParseInt(text, 10, int(8*unsafe.Sizeof(N(0))))
		return N(n), err
	})
}

func uintParser[N integer]() Parser {
	return parser("a whole number from 0 up", func(text string) (N, error) {
		n, err := strconv.ParseUint(text, 10, int(8*unsafe.Sizeof(N(0))))
		return N(n), err
	})
}

func floatParser[F float32 | float64]() Parser {
	return parser("a number such as 1234.5", func(text string) (F, error) {
		f, err := strconv.ParseFloat(text, int(8*unsafe.Sizeof(F(0))))
		return F(f), err
	})
}

var timeLayouts = []string{
	time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07",
	"2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02 15:04Z07:00",
	"2006-01-02T15:04Z07:00", "2006-01-02 15:04:05 Z07:00", "2006-01-02 15:04:05 Z0700",
}

// parseTime takes only spellings with the year first, which cannot be misread. With no zone, it is UTC.
func parseTime(text string) (t time.Time, err error) {
	if len(text) > 4 && text[4] == '/' {
		text = strings.Replace(text, "/", "-", 2)
	}
	if text = strings.TrimSuffix(text, " UTC"); len(text) == len(time.DateOnly) {
		return time.Parse(time.DateOnly, text)
	}
	for _, layout := range timeLayouts {
		if t, err = time.Parse(layout, text); err == nil {
			break
		}
	}
	return t, err
}
