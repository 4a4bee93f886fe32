// Package compress reads and writes users' compressed files, which it knows by their suffixes.
package compress

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Codec is one kind of compressed file.
type Codec struct {
	Name, Suffix string
	// Class is the full name of Hadoop's class for it.
	Class string
	// NewDecoder and NewEncoder are for a caller with many streams. Each stream starts with Reset.
	NewDecoder func() Decoder
	NewEncoder func() Encoder
}

// Decoder expands streams, and reads through those that are concatenated.
type Decoder interface {
	io.Reader
	Reset(io.Reader) error
}

// Encoder compresses streams. Close ends a stream, and leaves its destination open.
type Encoder interface {
	io.WriteCloser
	Reset(io.Writer)
}

const classPrefix = "org.apache.hadoop.io.compress."

// Bzip2 is the one codec whose files can be read from the middle.
var Bzip2 = &Codec{
	"bzip2", ".bz2", classPrefix + "BZip2Codec",
	func() Decoder { return new(bzip2Decoder) },
	func() Encoder { return bzip2Encoder{must(bzip2.NewWriter(nil, &bzip2.WriterConfig{Level: 9}))} },
}

var codecs = []*Codec{
	{
		"deflate", ".deflate", classPrefix + "DefaultCodec",
		func() Decoder { return new(zlibDecoder) },
		func() Encoder { return zlib.NewWriter(nil) },
	},
	{
		"gzip", ".gz", classPrefix + "GzipCodec",
		func() Decoder { return new(gzip.Reader) },
		func() Encoder { return gzip.NewWriter(nil) },
	},
	{
		"zstd", ".zst", classPrefix + "ZStandardCodec",
		func() Decoder {
			// The window is that of `zstd --long`, and what the zstd command itself allows by default.
			// A concurrency of 1 starts no goroutine, so there is nothing to close.
			return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)))
		},
		func() Encoder {
			return must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true)))
		},
	},
	{
		"snappy", ".snappy", classPrefix + "SnappyCodec",
		func() Decoder { return &chunkDecoder{method: snappyMethod{}} },
		func() Encoder { return &chunkEncoder{method: snappyMethod{}} },
	},
	{
		"lz4", ".lz4", classPrefix + "Lz4Codec",
		func() Decoder { return &chunkDecoder{method: lz4Method{}} },
		func() Encoder { return &chunkEncoder{method: lz4Method{}} },
	},
	Bzip2,
}

// must is for constructors that fail only on bad options.
func must[T any](made T, err error) T {
	if err != nil {
		panic(err)
	}
	return made
}

type bzip2Encoder struct{ *bzip2.Writer }

func (e bzip2Encoder) Reset(w io.Writer) { _ = e.Writer.Reset(w) } // it cannot fail

// NewReader expands one file.
func (c *Codec) NewReader(r io.Reader) (io.ReadCloser, error) {
	decoder := c.NewDecoder()
	if err := decoder.Reset(r); err != nil {
		return nil, err
	}
	return io.NopCloser(decoder), nil
}

// NewWriter compresses one file.
func (c *Codec) NewWriter(w io.Writer) (io.WriteCloser, error) {
	encoder := c.NewEncoder()
	encoder.Reset(w)
	return encoder, nil
}

func find(matches func(*Codec) bool) *Codec {
	for _, codec := range codecs {
		if matches(codec) {
			return codec
		}
	}
	return nil
}

// Named returns a codec, or nil.
func Named(name string) *Codec {
	return find(func(c *Codec) bool { return c.Name == name })
}

// OfClass returns the codec that Hadoop knows by a full class name, or nil.
func OfClass(class string) *Codec {
	if class == classPrefix+"DeflateCodec" {
		return Named("deflate")
	}
	return find(func(c *Codec) bool { return c.Class == class })
}

// StartedBy returns the codec whose mark data starts with, or nil. Only marks that no text starts with count.
func StartedBy(data []byte) *Codec {
	for mark, name := range map[string]string{"\x1f\x8b\x08": "gzip", "\x28\xb5\x2f\xfd": "zstd"} {
		if string(data[:min(len(data), len(mark))]) == mark {
			return Named(name)
		}
	}
	return nil
}

// Of returns a file's codec, or nil for a plain file. Compression that we cannot undo is refused,
// since reading it as text would give a wrong result in silence.
func Of(file string) (*Codec, error) {
	suffix := strings.ToLower(path.Ext(file))
	switch suffix {
	case ".lzo", ".xz", ".zip", ".7z", ".tgz":
		return nil, fmt.Errorf("%s: %s files cannot be read; unpack it, or compress it with gzip or zstd", file, suffix)
	}
	return find(func(c *Codec) bool { return c.Suffix == suffix }), nil
}
