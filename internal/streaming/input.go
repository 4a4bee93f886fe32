package streaming

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
)

// inputFormat is what one of Hadoop's InputFormat classes does.
type inputFormat struct {
	layout    format.Layout
	splitting plan.Splitting
	// keyless is set if a mapper is sent only the values, unless a setting says otherwise.
	keyless bool
	read    func(a *attempt, in *format.Input, to target) (records int64, err error)
}

func (j *job) compileInput() (err error) {
	sequence := func(convert func(writable.Type) (writable.Type, conversion)) inputFormat {
		return inputFormat{layout: format.Layout{Kind: format.Sequence}, splitting: plan.OldAPI, read: readSequence(convert)}
	}
	j.input, err = builtIn("-inputformat", cmp.Or(j.InputFormat, "Text"), "InputFormat", map[string]inputFormat{
		"TextInputFormat":                 {splitting: plan.OldAPI, keyless: true, read: readByOffset(writable.Text)},
		"KeyValueTextInputFormat":         {splitting: plan.OldAPI, read: readKeyValues},
		"NLineInputFormat":                {splitting: plan.ByLines, read: readByOffset(writable.Text)},
		"CombineTextInputFormat":          {splitting: plan.PackAll, read: readByOffset(writable.Text)},
		"FixedLengthInputFormat":          {layout: format.Layout{Kind: format.Fixed, RecordLength: settings.RecordLength.Get(j.settings)}, splitting: plan.OldAPI, read: readByOffset(writable.Bytes)},
		"WholeFileInputFormat":            {layout: format.Layout{Kind: format.Streams}, splitting: plan.OldAPI, keyless: true, read: readWhole},
		"SequenceFileInputFormat":         sequence(asItIs),
		"SequenceFileAsTextInputFormat":   sequence(asText),
		"SequenceFileAsBinaryInputFormat": sequence(asBinary),
	})
	if err == nil && j.input.layout.Kind == format.Fixed && j.input.layout.RecordLength == 0 {
		err = fmt.Errorf("FixedLengthInputFormat needs -D %s=BYTES", settings.RecordLength.Name)
	}
	return err
}

// readInput is a map's source.
func (a *attempt) readInput(to target) error {
	a.Count(counters.MapInputRecords, 0)
	for in := range a.Files {
		records, err := a.job.input.read(a, in, to)
		if a.Count(counters.MapInputRecords, records); err != nil {
			return err
		}
	}
	return nil
}

func readByOffset(values writable.Type) func(*attempt, *format.Input, target) (int64, error) {
	return func(_ *attempt, in *format.Input, to target) (records int64, err error) {
		emit, key := to(types{writable.Long, values}), make([]byte, 8)
		for offset, record, ok := in.Next(); ok; offset, record, ok = in.Next() {
			binary.BigEndian.PutUint64(key, uint64(offset))
			if records, err = records+1, emit(key, record); err != nil {
				break
			}
		}
		return records, err
	}
}

func readKeyValues(a *attempt, in *format.Input, to target) (int64, error) {
	separator := []byte(settings.KeyValueSeparator.Get(a.Settings)[:1])
	return readByOffset(writable.Text)(a, in, func(types) sink {
		emit := to(types{writable.Text, writable.Text})
		return func(_, line []byte) error {
			key, value, _ := bytes.Cut(line, separator)
			return emit(key, value)
		}
	})
}

func (f inputFormat) whole() bool { return f.layout.Kind == format.Streams }

func readWhole(a *attempt, in *format.Input, to target) (int64, error) {
	emit, name := to(types{writable.Text, writable.Bytes}), []byte(fileURI(a.Split.Path))
	if mapper := a.job.commandFor(mapperRole); mapper != nil && mapper.in.bare { // its stdin is the file, of whatever size
		_, err := io.Copy(sinkWriter(emit), in.Stream)
		return 1, err
	}
	content, err := io.ReadAll(io.LimitReader(in.Stream, int64(a.MaxRecord())+1))
	if len(content) > a.MaxRecord() {
		err = &format.BadInputError{Path: a.Split.Path, Reason: "as one record, the file is " + format.TooLarge(a.MaxRecord())}
	}
	if err != nil {
		return 0, err
	}
	return 1, emit(name, content)
}

type sinkWriter sink

func (s sinkWriter) Write(p []byte) (int, error) { return len(p), s(nil, p) }

// conversion lends the payload that stands for a serialised Writable.
type conversion func(serialised []byte) ([]byte, error)

func asItIs(t writable.Type) (writable.Type, conversion) { return t, t.Payload }

func asText(t writable.Type) (writable.Type, conversion) {
	var text []byte
	return writable.Text, func(serialised []byte) ([]byte, error) {
		payload, err := t.Payload(serialised)
		if err != nil || t == writable.Text {
			return payload, err
		}
		text = t.AppendText(text[:0], payload)
		return text, nil
	}
}

// asBinary is nil, since it needs to know no class.
var asBinary func(writable.Type) (writable.Type, conversion)

func readSequence(convert func(writable.Type) (writable.Type, conversion)) func(*attempt, *format.Input, target) (int64, error) {
	converter := func(class string) (writable.Type, conversion, error) {
		if convert == nil {
			return writable.Bytes, func(serialised []byte) ([]byte, error) { return serialised, nil }, nil
		}
		stored, err := writable.TypeOf(class)
		t, c := convert(stored)
		return t, c, err
	}
	return func(a *attempt, in *format.Input, to target) (records int64, err error) {
		file := in.Sequence
		if file == nil {
			return 0, nil
		}
		keyType, convertKey, keyErr := converter(file.KeyClass)
		valueType, convertValue, valueErr := converter(file.ValueClass)
		if err := cmp.Or(keyErr, valueErr); err != nil {
			return 0, &format.BadInputError{Path: a.Split.Path, Reason: err.Error() + "; SequenceFileAsBinaryInputFormat passes any on as bytes"}
		}
		emit := to(types{keyType, valueType})
		for offset, key, value, ok := file.Next(); ok; offset, key, value, ok = file.Next() {
			key, keyErr = convertKey(key)
			value, valueErr = convertValue(value)
			if err := cmp.Or(keyErr, valueErr); err != nil {
				return records, &format.BadInputError{Path: a.Split.Path, Offset: offset, Reason: "the record is corrupt: " + err.Error()}
			}
			if records, err = records+1, emit(key, value); err != nil {
				break
			}
		}
		return records, err
	}
}

// fileURI spells a path as Hadoop gives it to a command, with nothing escaped.
func fileURI(path string) string { return "file:" + path }
