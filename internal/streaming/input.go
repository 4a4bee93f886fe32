package streaming

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
)

// inputFormat is what one of Hadoop's InputFormat classes does.
type inputFormat struct {
	layout    format.Layout
	splitting plan.Splitting
	// keyless is set if a mapper is sent only the values, unless a setting says otherwise.
	keyless bool
	read    reader
}

type reader func(a *attempt, in *format.Input, to target) (records int64, err error)

func (j *job) compileInput() (err error) {
	sequence := func(read reader) inputFormat {
		return inputFormat{layout: format.Layout{Kind: format.Sequence}, splitting: plan.OldAPI, read: read}
	}
	j.input, err = builtIn("-inputformat", cmp.Or(j.InputFormat, "Text"), "InputFormat", map[string]inputFormat{
		"TextInputFormat":                 {splitting: plan.OldAPI, keyless: true, read: readByOffset(writable.Text)},
		"KeyValueTextInputFormat":         {splitting: plan.OldAPI, read: readKeyValues},
		"NLineInputFormat":                {splitting: plan.ByLines, read: readByOffset(writable.Text)},
		"CombineTextInputFormat":          {splitting: plan.PackAll, read: readByOffset(writable.Text)},
		"FixedLengthInputFormat":          {layout: format.Layout{Kind: format.Fixed, RecordLength: settings.RecordLength.Get(j.settings)}, splitting: plan.OldAPI, read: readByOffset(writable.Bytes)},
		"WholeFileInputFormat":            {layout: format.Layout{Kind: format.Streams}, splitting: plan.OldAPI, keyless: true, read: readWhole},
		"SequenceFileInputFormat":         sequence(readWritables),
		"SequenceFileAsTextInputFormat":   sequence(readWritablesAsText),
		"SequenceFileAsBinaryInputFormat": sequence(readSerialised),
	})
	if err == nil && j.input.layout.Kind == format.Fixed && j.input.layout.RecordLength == 0 {
		err = fmt.Errorf("FixedLengthInputFormat needs -D %s=BYTES", settings.RecordLength.Name)
	}
	if separator := settings.KeyValueSeparator.Get(j.settings); len(separator) > 1 {
		j.warn("as in Hadoop, %s is one byte: %q stands for %q", settings.KeyValueSeparator.Name, separator, []byte{keyValueSeparator(j.settings)})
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

func readByOffset(values writable.Type) reader {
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

// keyValueSeparator is the low byte of the setting's first Java char, so þ means its byte in Latin-1.
func keyValueSeparator(s settings.Settings) byte {
	text := []byte(settings.KeyValueSeparator.Get(s))
	if !utf8.Valid(text) {
		return text[0]
	}
	return byte(writable.Units(text)[0])
}

func readKeyValues(a *attempt, in *format.Input, to target) (int64, error) {
	separator := []byte{keyValueSeparator(a.Settings)}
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
	emit, name := to(types{writable.Text, writable.Bytes}), []byte(storage.Qualified(a.Split.Path))
	if mapper := a.job.commandFor(mapperRole); mapper != nil && mapper.in.bare { // its stdin is the file, of whatever size
		_, err := io.Copy(sinkWriter(emit), in.Stream)
		return 1, err
	}
	content, err := in.ReadAll(a.MaxRecord())
	if err != nil {
		return 0, err
	}
	return 1, emit(name, content)
}

type sinkWriter sink

func (s sinkWriter) Write(p []byte) (int, error) { return len(p), s(nil, p) }

func readWritables(_ *attempt, in *format.Input, to target) (int64, error) {
	file, err := in.Writables()
	if err != nil {
		return 0, fmt.Errorf("%w; SequenceFileAsBinaryInputFormat passes any on as bytes", err)
	}
	records, err := emitAll(file.Next, func() sink { return to(types{file.Keys, file.Values}) })
	return records, cmp.Or(err, file.Err())
}

func readWritablesAsText(a *attempt, in *format.Input, to target) (int64, error) {
	return readWritables(a, in, func(t types) sink {
		emit := to(types{writable.Text, writable.Text})
		var text []byte
		return func(key, value []byte) error {
			text = t.key.AppendText(text[:0], key)
			keySize := len(text)
			text = t.value.AppendText(text, value)
			return emit(writable.Decoded(text[:keySize]), writable.Decoded(text[keySize:]))
		}
	})
}

// readSerialised needs to know no class.
func readSerialised(_ *attempt, in *format.Input, to target) (int64, error) {
	if in.Sequence == nil {
		return 0, nil
	}
	return emitAll(in.Sequence.Next, func() sink { return to(types{writable.Bytes, writable.Bytes}) })
}

// emitAll opens its sink at the first record, since an empty file has no types.
func emitAll(next func() (offset int64, key, value []byte, ok bool), open func() sink) (records int64, err error) {
	var emit sink
	for _, key, value, ok := next(); ok; _, key, value, ok = next() {
		if emit == nil {
			emit = open()
		}
		if records, err = records+1, emit(key, value); err != nil {
			break
		}
	}
	return records, err
}
