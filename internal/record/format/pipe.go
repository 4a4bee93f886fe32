package format

import (
	"io"
	"math"
)

// PipeLines reads a command's output, which name describes. LF, CRLF and CR end a line, and no other
// byte means anything: not even a byte order mark.
func PipeLines(src io.Reader, name string, maxRecord int) Records {
	// Only a line at offset 0 loses its mark.
	w := window{src: failsAsStorage{src}, path: name, base: 1, limit: math.MaxInt64}
	return &lines{window: w, nextCR: -1, maxRecord: maxRecord, skipLength: math.MaxInt64}
}

type failsAsStorage struct{ io.Reader }

func (r failsAsStorage) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF { // wrapped, it is a failure and not the end
		err = storageError{err}
	}
	return n, err
}
