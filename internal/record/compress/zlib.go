package compress

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/zlib"
)

// zlibDecoder goes on after a stream's end, where the library would stop and drop the rest.
type zlibDecoder struct {
	src    bufio.Reader // from which the library takes no byte too many
	stream io.Reader
}

func (d *zlibDecoder) Reset(r io.Reader) error {
	d.src.Reset(r)
	return d.nextStream()
}

func (d *zlibDecoder) nextStream() error {
	if d.stream != nil {
		return d.stream.(zlib.Resetter).Reset(&d.src, nil)
	}
	stream, err := zlib.NewReader(&d.src)
	if err == nil {
		d.stream = stream
	}
	return err
}

func (d *zlibDecoder) Read(p []byte) (int, error) {
	n, err := d.stream.Read(p)
	if err == io.EOF { //nolint:errorlint // wrapped, it is a failure and not the end
		if _, err = d.src.Peek(1); err == nil {
			err = d.nextStream()
		}
	}
	return n, err
}
