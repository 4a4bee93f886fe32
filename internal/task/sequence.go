package task

import (
	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/record/seqfile"
	"github.com/rackfold/rackfold/internal/settings"
)

// SequencePart is a part file that is a SequenceFile. The caller ends it with Close.
type SequencePart struct {
	*seqfile.Writer
	keys, values writable.Type
	key, value   []byte
}

// CreateSequencePart compresses as the settings say: inside the file, whose name gets no suffix.
func (a *Attempt) CreateSequencePart(keys, values writable.Type) (*SequencePart, error) {
	header := seqfile.Header{KeyClass: keys.Class(), ValueClass: values.Class()}
	if kind := settings.CompressionType.Get(a.Settings); a.OutputCodec() != nil && kind != "none" {
		if header.Codec, header.Compression = a.OutputCodec(), seqfile.Record; kind == "block" {
			header.Compression = seqfile.Block
		}
	}
	part, err := a.CreatePart("", "", nil)
	if err != nil {
		return nil, err
	}
	return &SequencePart{Writer: seqfile.NewWriter(part, header, settings.SequenceBlockSize.Get(a.Settings)), keys: keys, values: values}, nil
}

// Append takes payloads.
func (p *SequencePart) Append(key, value []byte) error {
	p.key, p.value = p.keys.AppendSerialised(p.key[:0], key), p.values.AppendSerialised(p.value[:0], value)
	return p.Writer.Append(p.key, p.value)
}
