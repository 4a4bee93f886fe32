package streaming

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/settings"
)

const (
	selectionClass = "FieldSelectionMapReduce"
	maxSelected    = 1 << 16
)

// selection is some fields, and then all from one on.
type selection struct {
	fields []int
	from   int // -1 for none
}

func (s selection) empty() bool { return len(s.fields) == 0 && s.from < 0 }

func parseSelection(list string) (s selection, err error) {
	s.from = -1
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		lo, loErr := strconv.Atoi(cmp.Or(first, "0"))
		hi, hiErr := strconv.Atoi(cmp.Or(last, "0"))
		switch {
		case item == "":
		case loErr != nil || hiErr != nil || hi > maxSelected:
			return s, fmt.Errorf("%q is not a field from 0 to %d, or a range such as 1-3 or 4-", item, maxSelected)
		case last == "":
			s.from = lo
		case len(s.fields)+hi-lo > maxSelected:
			return s, fmt.Errorf("it selects more than %d fields", maxSelected)
		default:
			for field := lo; field <= hi; field++ {
				s.fields = append(s.fields, field)
			}
		}
	}
	return s, nil
}

// appendTo drops only the last separator's last character, as Hadoop does.
func (s selection) appendTo(dst []byte, fields [][]byte, separator string) []byte {
	for _, i := range s.fields {
		if i < len(fields) {
			dst = append(dst, fields[i]...)
		}
		dst = append(dst, separator...)
	}
	for i := s.from; i >= 0 && i < len(fields); i++ {
		dst = append(append(dst, fields[i]...), separator...)
	}
	_, size := utf8.DecodeLastRune(dst)
	return dst[:len(dst)-size]
}

func (j *job) selecting(maps bool) (stage, error) {
	key, separator := settings.ReduceSelection, settings.SelectionSeparator.Get(j.settings)
	if maps {
		key = settings.MapSelection
	}
	keyList, valueList, _ := strings.Cut(key.Get(j.settings), ":")
	valueList, _, _ = strings.Cut(valueList, ":") // Hadoop reads no further
	keys, keyErr := parseSelection(keyList)
	values, valueErr := parseSelection(valueList)
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return nil, fmt.Errorf("%s: %w", key.Name, err)
	}
	split, err := j.fieldSplitter(separator)
	if err != nil {
		return nil, err
	}
	made := types{writable.Text, writable.Text}
	switch keys.from = -1; { // an open range means nothing in a key
	case maps && keys.empty():
		keys, values = values, keys
	case !maps && keys.empty():
		made.key = writable.Null
	}
	if !maps && values.empty() {
		made.value = writable.Null
	}
	return func(_ *attempt, in source, out target) error {
		var line, key, value []byte
		return in(func(t types) sink {
			emit := out(made)
			return func(oldKey, oldValue []byte) error {
				if line = line[:0]; !maps {
					line = append(t.key.AppendText(line, oldKey), separator...)
				} else if !j.input.keyless {
					line = t.key.AppendText(line, oldKey)
				}
				line = t.value.AppendText(line, oldValue)
				fields := split(writable.Decoded(line))
				for len(line) > 0 && len(fields) > 0 && len(fields[len(fields)-1]) == 0 {
					fields = fields[:len(fields)-1]
				}
				key, value = keys.appendTo(key[:0], fields, separator), values.appendTo(value[:0], fields, separator)
				return emit(key, value)
			}
		})
	}, nil
}

func (j *job) fieldSplitter(separator string) (func([]byte) [][]byte, error) {
	if regexp.QuoteMeta(separator) == separator {
		return func(line []byte) [][]byte { return bytes.Split(line, []byte(separator)) }, nil
	}
	pattern, err := regexp.Compile(separator)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", settings.SelectionSeparator.Name, err)
	}
	j.warn("as in Hadoop, %s is read as a regular expression, but written as it is", settings.SelectionSeparator.Name)
	return func(line []byte) (fields [][]byte) {
		for _, field := range pattern.Split(string(line), -1) {
			fields = append(fields, []byte(field))
		}
		return fields
	}, nil
}
