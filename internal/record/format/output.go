package format

import (
	"cmp"
	"io"
	"sync"

	"github.com/rackfold/rackfold/internal/pulse"
	"github.com/rackfold/rackfold/internal/record/compress"
	"github.com/rackfold/rackfold/internal/storage"
)

// writeSize lets the kernel fill large pages of its cache from a buffer that is still in the CPU's.
const writeSize = 256 << 10

var writeBuffers = sync.Pool{New: func() any { return new([2 * writeSize]byte) }}

// Output is one part file. Its first failure sticks.
type Output struct {
	// Buffer takes the records. After each, the caller calls EndRecord.
	Buffer  []byte
	Records int64
	Path    string

	pooled     *[2 * writeSize]byte
	file       countedFile
	compressor io.WriteCloser
	err        error
}

type countedFile struct {
	io.WriteCloser
	size int64
}

func (f *countedFile) Write(p []byte) (int, error) {
	n, err := f.WriteCloser.Write(p)
	f.size += int64(n)
	return n, err
}

// Create starts a part file. A codec, if not nil, adds its suffix to the path.
func Create(store storage.Store, path string, codec *compress.Codec, options storage.CreateOptions) (*Output, error) {
	if codec != nil {
		path += codec.Suffix
	}
	file, err := store.Create(path, options)
	if err != nil {
		return nil, err
	}
	out := &Output{Path: path, file: countedFile{WriteCloser: file}, pooled: writeBuffers.Get().(*[2 * writeSize]byte)}
	out.Buffer = out.pooled[:0]
	if codec != nil {
		if out.compressor, err = codec.NewWriter(&out.file); err != nil {
			_ = file.Close()
			return nil, err
		}
	}
	return out, nil
}

// EndRecord counts a record, and writes the buffer once it is full.
func (o *Output) EndRecord() error {
	if o.Records++; len(o.Buffer) >= writeSize {
		o.write(len(o.Buffer) / writeSize * writeSize)
	}
	return o.err
}

// Write adds bytes that are not counted as a record.
func (o *Output) Write(p []byte) (int, error) {
	if o.Buffer = append(o.Buffer, p...); len(o.Buffer) >= writeSize {
		o.write(len(o.Buffer) / writeSize * writeSize)
	}
	return len(p), o.err
}

func (o *Output) write(n int) {
	var dst io.Writer = &o.file
	if o.compressor != nil {
		dst = o.compressor
	}
	if o.err == nil && n > 0 {
		_, o.err = dst.Write(o.Buffer[:n])
		pulse.Beat()
	}
	o.Buffer = append(o.pooled[:0], o.Buffer[n:]...)
}

// Close ends the file, and returns its size. It may be called again.
func (o *Output) Close() (size int64, err error) {
	if o.pooled == nil {
		return o.file.size, o.err
	}
	o.write(len(o.Buffer))
	writeBuffers.Put(o.pooled)
	o.Buffer, o.pooled = nil, nil
	if o.compressor != nil {
		o.err = cmp.Or(o.err, o.compressor.Close())
	}
	o.compressor, o.err = nil, cmp.Or(o.err, o.file.Close())
	return o.file.size, o.err
}
