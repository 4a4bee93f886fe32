// Package compress reads and writes users' compressed files, which it knows by their suffixes.
package compress

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Codec is one kind of compressed file.
type Codec struct {
	Name, Suffix string
	NewReader    func(io.Reader) (io.ReadCloser, error)
	NewWriter    func(io.Writer) (io.WriteCloser, error)
}

var codecs = []*Codec{
	{
		"deflate", ".deflate",
		zlib.NewReader,
		func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil },
	},
	{
		"gzip", ".gz",
		func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	{
		"zstd", ".zst",
		func(r io.Reader) (io.ReadCloser, error) {
			// The window is that of `zstd --long`, and what the zstd command itself allows by default.
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		},
		func(w io.Writer) (io.WriteCloser, error) {
			return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
		},
	},
}

// Named returns a codec, or nil.
func Named(name string) *Codec {
	for _, codec := range codecs {
		if codec.Name == name {
			return codec
		}
	}
	return nil
}

// Of returns a file's codec, or nil for a plain file. Compression that we cannot undo is refused,
// since reading it as text would give a wrong result in silence.
func Of(file string) (*Codec, error) {
	suffix := strings.ToLower(path.Ext(file))
	for _, codec := range codecs {
		if codec.Suffix == suffix {
			return codec, nil
		}
	}
	switch suffix {
	case ".bz2", ".snappy", ".lz4", ".lzo", ".xz", ".zip", ".7z", ".tgz":
		return nil, fmt.Errorf("%s: %s files cannot be read; unpack it, or compress it with gzip or zstd", file, suffix)
	}
	return nil, nil
}
