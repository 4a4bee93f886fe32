package settings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Key is a known setting whose values have type T.
type Key[T any] struct {
	Name     string
	fallback string
	parse    func(string) (T, error)
}

// Lookup returns the key's value if it is set.
func (k Key[T]) Lookup(s Settings) (value T, set bool) {
	text, set := s[k.Name]
	if set {
		value, _ = k.parse(text) // checked when it was set
	}
	return value, set
}

// Get returns the key's value, or its default. It is zero for an unset key whose value we choose.
func (k Key[T]) Get(s Settings) T {
	value, _ := k.parse(k.fallback)
	return k.Or(s, value)
}

// Or returns the key's value, or else chosen.
func (k Key[T]) Or(s Settings, chosen T) T {
	if value, set := k.Lookup(s); set {
		return value
	}
	return chosen
}

// definition is a row of the table of keys.
type definition struct {
	name     string
	aliases  []string
	section  string
	accepts  string
	fallback string
	meaning  string
	check    func(string) error
}

var (
	table  []*definition
	byName = map[string]*definition{} // aliases too
)

// valueType parses the values of some keys.
type valueType[T any] struct {
	accepts string // completes "must be"
	parse   func(string) (T, error)
}

// chosen is the default of a key whose value depends on the job or the machine.
const chosen = "(chosen)"

// define adds a row. names is the key, then its aliases, with spaces between.
func define[T any](section, names string, values valueType[T], fallback, meaning string) Key[T] {
	spellings := strings.Fields(names)
	row := &definition{spellings[0], spellings[1:], section, values.accepts, fallback, meaning, func(text string) error {
		_, err := values.parse(text)
		return err
	}}
	table = append(table, row)
	for _, name := range spellings {
		byName[name] = row
	}
	if fallback == chosen {
		fallback = ""
	}
	return Key[T]{row.name, fallback, values.parse}
}

var (
	errRefused = errors.New("refused")
	// errUnset is the result of a value that means "leave it to the default".
	errUnset = errors.New("unset")
)

func integer[T int | int64](lowest, highest T) valueType[T] {
	accepts := fmt.Sprintf("a whole number from %d to %d", lowest, highest)
	if int64(highest) >= math.MaxInt32 {
		accepts = fmt.Sprintf("a whole number, at least %d", lowest)
	}
	return valueType[T]{accepts, func(text string) (T, error) {
		digits, base := strings.ToLower(strings.TrimSpace(text)), 10
		if hex, ok := strings.CutPrefix(digits, "0x"); ok {
			digits, base = hex, 16
		}
		n, err := strconv.ParseInt(digits, base, 64)
		if err != nil || n < int64(lowest) || n > int64(highest) {
			return 0, errRefused
		}
		return T(n), nil
	}}
}

func atLeast(lowest int) valueType[int] { return integer(lowest, math.MaxInt32) }

func byteCount(lowest int64) valueType[int64] {
	values := integer(lowest, math.MaxInt64)
	values.accepts = fmt.Sprintf("a number of bytes with no unit, at least %d", lowest)
	return values
}

// orUnset also takes -1, which Hadoop's own files give for "work it out".
func orUnset(values valueType[int]) valueType[int] {
	return valueType[int]{values.accepts + ", or -1", func(text string) (int, error) {
		if strings.TrimSpace(text) == "-1" {
			return 0, errUnset
		}
		return values.parse(text)
	}}
}

func fraction(accepts string, lowest float64) valueType[float64] {
	return valueType[float64]{accepts, func(text string) (float64, error) {
		// Java takes a trailing f, and Hadoop's documentation writes one.
		share, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(text), "f"), 64)
		if err == nil && share >= lowest && share <= 1 {
			return share, nil
		}
		return 0, errRefused
	}}
}

var (
	share         = fraction("a fraction from 0 to 1", 0)
	positiveShare = fraction("a fraction above 0, up to 1", math.SmallestNonzeroFloat64)
	anyText       = valueType[string]{"text", func(text string) (string, error) { return text, nil }}

	someText = valueType[string]{"text, not empty", func(text string) (string, error) {
		if text == "" {
			return "", errRefused
		}
		return text, nil
	}}

	boolean = valueType[bool]{"true or false", func(text string) (bool, error) {
		word, err := oneOf("true", "false").parse(text)
		return word == "true", err
	}}
)

func oneOf(words ...string) valueType[string] {
	return valueType[string]{strings.Join(words, " or "), func(text string) (string, error) {
		word := strings.ToLower(strings.TrimSpace(text))
		if !slices.Contains(words, word) {
			return "", errRefused
		}
		return word, nil
	}}
}

// codec takes the names of codecs, and the Java classes that stand for them.
func codec(names ...string) valueType[string] {
	short := oneOf(names...)
	classes := strings.NewReplacer("org.apache.hadoop.io.compress.", "", "Codec", "", "Default", "deflate", "ZStandard", "zstd")
	return valueType[string]{short.accepts + ", or Hadoop's class for one", func(text string) (string, error) {
		return short.parse(classes.Replace(text))
	}}
}
