package streaming

import (
	"cmp"
	"unsafe"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/task"
)

// outputFormat opens a task's output. finish ends it, once all is written.
type outputFormat func(a *attempt) (out target, finish func() error, err error)

func (j *job) compileOutput() (err error) {
	j.output, err = builtIn("-outputformat", cmp.Or(j.OutputFormat, "Text"), "OutputFormat", map[string]outputFormat{
		"TextOutputFormat": writeText, "SequenceFileOutputFormat": writeSequence, "ByKeyOutputFormat": writeByKey,
		"NullOutputFormat": func(*attempt) (target, func() error, error) { return discard, finished, nil },
	})
	return err
}

func finished() error { return nil }

// write gives produce the task's output, and counts the records.
func (a *attempt) write(counter counters.Key, produce func(target) error) (err error) {
	var out target
	finish, records := finished, int64(0)
	defer func() { a.Count(counter, records) }()
	if !settings.LazyOutput.Get(a.Settings) {
		if out, finish, err = a.job.output(a); err != nil {
			return err
		}
	}
	err = produce(func(t types) sink {
		var emit sink
		return func(key, value []byte) (err error) {
			if emit == nil {
				if out == nil {
					if out, finish, err = a.job.output(a); err != nil {
						return err
					}
				}
				emit = out(t)
			}
			records++
			return emit(key, value)
		}
	})
	if err != nil {
		return err
	}
	return finish()
}

// lineWriter leaves a null key or value out, and the separator with it.
func (a *attempt) lineWriter(t types) func(part *format.Output, key, value []byte) error {
	separator := settings.OutputSeparator.Get(a.Settings)
	if t == (types{writable.Text, writable.Text}) {
		return func(part *format.Output, key, value []byte) error {
			part.Buffer = append(append(append(append(part.Buffer, key...), separator...), value...), '\n')
			return part.EndRecord()
		}
	}
	hasKey, hasValue := t.key != writable.Null, t.value != writable.Null
	return func(part *format.Output, key, value []byte) error {
		if hasKey {
			part.Buffer = t.key.AppendText(part.Buffer, key)
		}
		if hasKey && hasValue {
			part.Buffer = append(part.Buffer, separator...)
		}
		if hasValue {
			part.Buffer = t.value.AppendText(part.Buffer, value)
		}
		if hasKey || hasValue {
			part.Buffer = append(part.Buffer, '\n')
		}
		return part.EndRecord()
	}
}

func writeText(a *attempt) (target, func() error, error) {
	part, err := a.CreatePart("", "", a.OutputCodec())
	return func(t types) sink {
		write := a.lineWriter(t)
		return func(key, value []byte) error { return write(part, key, value) }
	}, finished, err
}

func writeByKey(a *attempt) (target, func() error, error) {
	folders := task.Folders[*format.Output]{
		Open: func(folder, suffix string) (*format.Output, error) {
			return a.CreatePart(folder, suffix, a.OutputCodec())
		},
		Close: func(part *format.Output) error { _, err := part.Close(); return err },
	}
	return func(t types) sink {
		write := a.lineWriter(t)
		var name []byte
		return func(key, value []byte) error {
			name = t.key.AppendText(name[:0], key)
			part, err := folders.For(unsafe.String(unsafe.SliceData(name), len(name)))
			if err != nil {
				return err
			}
			return write(part, key, value)
		}
	}, finished, nil
}

func writeSequence(a *attempt) (target, func() error, error) {
	declared := a.job.written
	file, err := a.CreateSequencePart(declared.key, declared.value)
	if err != nil {
		return nil, nil, err
	}
	return func(t types) sink {
		return expect(declared, t, "the SequenceFile", settings.OutputKeyClass, settings.OutputValueClass, file.Append)
	}, file.Close, nil
}
