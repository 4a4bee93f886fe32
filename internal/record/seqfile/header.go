// Package seqfile reads and writes Hadoop's SequenceFiles. Keys and values are serialised Writables,
// which it does not look into.
package seqfile

import (
	"encoding/binary"
	"io"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/record/compress"
)

// Compression says what is compressed at a time.
type Compression uint8

// Record compresses each value alone, and Block the keys and the values of many records.
const (
	None Compression = iota
	Record
	Block
)

// Header describes a file's records.
type Header struct {
	KeyClass, ValueClass string // full Java class names
	Compression          Compression
	Codec                *compress.Codec // nil for None
}

const (
	magic   = "SEQ"
	version = 6
	// A sync is the escape, which no record's length can be, and then the marker that ends the header.
	syncEscape = "\xff\xff\xff\xff"
	markerSize = 16
	// maxClassName is the JVM's limit.
	maxClassName = 1<<16 - 1
)

// The parts of a block, in the order in which they are stored.
const (
	keyLengths = iota
	keys
	valueLengths
	values
	blockParts
)

// encode returns the header up to its marker.
func (h Header) encode() []byte {
	out := append([]byte(magic), version)
	out = appendText(appendText(out, h.KeyClass), h.ValueClass)
	switch h.Compression {
	case None:
		out = append(out, 0, 0)
	case Record:
		out = appendText(append(out, 1, 0), h.Codec.Class)
	case Block:
		out = appendText(append(out, 1, 1), h.Codec.Class)
	}
	return binary.BigEndian.AppendUint32(out, 0) // pairs of metadata
}

func appendText(dst []byte, text string) []byte {
	return append(writable.AppendVLong(dst, int64(len(text))), text...)
}

// readHeader returns the header, and the file's sync.
func (s *source) readHeader() (h Header, sync []byte) {
	if s.left() <= int64(len(magic)) || string(s.take(int64(len(magic)))) != magic {
		s.refuse("this is not a SequenceFile, which starts with %q", magic)
	}
	if found := s.take(1); s.err == nil && found[0] != version {
		s.refuse("this is not a SequenceFile of version %d: its version byte is %d", version, found[0])
	}
	h.KeyClass, h.ValueClass = s.className(), s.className()
	switch string(s.take(2)) {
	case "\x00\x00":
	case "\x01\x00":
		h.Compression = Record
	case "\x01\x01":
		h.Compression = Block
	default:
		s.corrupt("the header names no kind of compression")
	}
	if h.Compression != None {
		class := s.className()
		if h.Codec = compress.OfClass(class); h.Codec == nil {
			s.refuse("the SequenceFile is compressed with %q, which cannot be read; write it with another codec", class)
		}
	}
	for texts := 2 * s.length(); texts > 0 && s.err == nil; texts-- { // metadata, which no job sees
		_, err := io.CopyN(io.Discard, s.in, s.vlength())
		s.check(err)
	}
	return h, append([]byte(syncEscape), s.take(markerSize)...)
}

func (s *source) className() string {
	length := s.vlength()
	if length > maxClassName {
		s.corrupt("a class name claims %d bytes", length)
	}
	return string(s.take(length))
}
