// Package keyfield reads Hadoop's -k options, and makes from a key what they sort and partition it by.
package keyfield

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
)

// Range is one -k option. Fields and bytes count from 1. A LastField of 0 is the key's end, and a
// LastByte of 0 the field's.
type Range struct {
	FirstField, FirstByte, LastField, LastByte int
	Numeric, Reverse                           bool
}

// Spec is a list of ranges, and how to find the fields.
type Spec struct {
	Ranges    []Range
	Separator []byte
	// Drifts copies Hadoop's way with a separator of several bytes: it takes all but the first for a part
	// of the next field, and yet steps over the whole.
	Drifts bool
}

var rangeSyntax = regexp.MustCompile(`^(\d{1,9})(?:\.(\d{1,9}))?([nr]*)(?:,(\d{1,9})(?:\.(\d{1,9}))?([nr]*))?$`)

// Parse reads options such as "-k1,1 -k2,2nr". It returns the words that have no meaning too.
func Parse(options string) (ranges []Range, ignored []string, err error) {
	var global Range
	for words := strings.Fields(options); len(words) > 0; words = words[1:] {
		word := words[0]
		text, isRange := strings.CutPrefix(word, "-k")
		switch {
		case word == "-n" || word == "-r" || word == "-nr" || word == "-rn":
			global.setFlags(word)
			continue
		case !isRange || text == "" && len(words) == 1:
			ignored = append(ignored, word)
			continue
		case text == "":
			text, words = words[1], words[1:]
		}
		parts := rangeSyntax.FindStringSubmatch(text)
		if parts == nil {
			return nil, nil, fmt.Errorf("-k%s is not of the form -kF[.C][n][r][,F[.C][n][r]], such as -k2,2nr", text)
		}
		// Hadoop's field 0 is field 1, and a field's byte 0 is the one before it.
		r := Range{FirstField: max(number(parts[1], 1), 1), FirstByte: number(parts[2], 1), LastField: number(parts[4], 0), LastByte: number(parts[5], 0)}
		if r.FirstField == 1 && r.FirstByte == 0 {
			return nil, nil, fmt.Errorf("-k%s starts before the key: the bytes of a field count from 1", text)
		}
		r.setFlags(parts[3] + parts[6])
		ranges = append(ranges, r)
	}
	if len(ranges) == 0 && options != "" {
		ranges = append(ranges, Range{FirstField: 1, FirstByte: 1})
	}
	for i, r := range ranges {
		if !r.Numeric && !r.Reverse {
			ranges[i].Numeric, ranges[i].Reverse = global.Numeric, global.Reverse
		}
	}
	return ranges, ignored, nil
}

var fieldSyntax = regexp.MustCompile(`^([1-9]\d{0,5})(?:-([1-9]\d{0,5}))?([nr]*)$`)

// ParseFields reads a list such as "1,2nr" or "1-3".
func ParseFields(list string) (ranges []Range, err error) {
	for item := range strings.SplitSeq(list, ",") {
		parts := fieldSyntax.FindStringSubmatch(strings.TrimSpace(item))
		if parts == nil || number(parts[2], 1<<30) < number(parts[1], 0) {
			return nil, fmt.Errorf("%q is not a field's number from 1, or a range such as 1-3, with n after it for a number and r for downward", item)
		}
		r := Range{FirstField: number(parts[1], 0), FirstByte: 1}
		r.LastField = number(parts[2], r.FirstField)
		r.setFlags(parts[3])
		ranges = append(ranges, r)
	}
	return ranges, nil
}

func number(digits string, absent int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return absent
}

func (r *Range) setFlags(flags string) {
	r.Numeric, r.Reverse = r.Numeric || strings.Contains(flags, "n"), r.Reverse || strings.Contains(flags, "r")
}

// Fields is the highest field that the ranges name.
func Fields(ranges []Range) (highest int) {
	for _, r := range ranges {
		highest = max(highest, r.FirstField, r.LastField)
	}
	return highest
}

// Cutter applies a Spec to keys, on one goroutine.
type Cutter struct {
	Spec
	highest int
	fields  []span
}

type span struct{ start, end int }

// NewCutter returns a cutter.
func (s Spec) NewCutter() *Cutter { return &Cutter{Spec: s, highest: Fields(s.Ranges)} }

// locate finds the fields that matter.
func (c *Cutter) locate(key []byte) {
	c.fields = c.fields[:0]
	step := len(c.Separator)
	if c.Drifts {
		step = 1
	}
	for at, start := 0, 0; len(c.fields) < c.highest && at <= len(key); {
		length := bytes.Index(key[at:], c.Separator)
		if length < 0 {
			length = len(key) - at
		}
		c.fields = append(c.fields, span{start, start + length})
		at, start = at+length+step, start+length+len(c.Separator)
	}
}

// cut is false if the range starts past the key's last byte. short is how far it ends before its start.
func (c *Cutter) cut(key []byte, r Range) (part []byte, short int, found bool) {
	if r.FirstField > len(c.fields) {
		return nil, 0, false
	}
	start, end := c.fields[r.FirstField-1].start+r.FirstByte-1, len(key)
	if start >= len(key) {
		return nil, 0, false
	}
	if r.LastField > 0 && r.LastField <= len(c.fields) {
		last := c.fields[r.LastField-1]
		if r.LastByte > 0 {
			last.end = last.start + r.LastByte
		}
		end = min(end, last.end)
	}
	return key[start:max(start, end)], max(start-end, 0), true
}

// AppendParts appends what the ranges take of a key, with the separator between.
func (c *Cutter) AppendParts(dst, key []byte) []byte {
	c.locate(key)
	for i, r := range c.Ranges {
		if i > 0 {
			dst = append(dst, c.Separator...)
		}
		part, _, _ := c.cut(key, r)
		dst = append(dst, part...)
	}
	return dst
}

// Hash is what KeyFieldBasedPartitioner makes of a key.
func (c *Cutter) Hash(key []byte) (hash int32) {
	if len(c.Ranges) == 0 {
		return writable.HashString(key)
	}
	key = writable.Decoded(key)
	c.locate(key)
	for _, r := range c.Ranges {
		part, _, _ := c.cut(key, r)
		hash = writable.HashBytes(hash, part)
	}
	return hash
}
