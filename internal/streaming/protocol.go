package streaming

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/task"
)

// protocol is how records are spelled on a pipe.
type protocol string

const (
	textProtocol    protocol = "text"
	keyOnlyProtocol protocol = "keyonlytext"
	rawProtocol     protocol = "rawbytes"
	typedProtocol   protocol = "typedbytes"
)

// types are those of the records that a command writes.
func (p protocol) types() types {
	switch p {
	case keyOnlyProtocol:
		return types{writable.Text, writable.Null}
	case rawProtocol:
		return types{writable.Bytes, writable.Bytes}
	case typedProtocol:
		return types{writable.Typed, writable.Typed}
	default:
		return types{writable.Text, writable.Text}
	}
}

// sending is how records go to a command.
type sending struct {
	protocol
	separator string
	keyless   bool // text only
	bare      bool // values as they are, with no line's end
}

func (s sending) encoder(t types) func(dst, key, value []byte) []byte {
	switch {
	case s.bare:
		return func(dst, _, value []byte) []byte { return append(dst, value...) }
	case s.protocol == rawProtocol:
		return func(dst, key, value []byte) []byte { return appendRaw(appendRaw(dst, t.key, key), t.value, value) }
	case s.protocol == typedProtocol:
		return func(dst, key, value []byte) []byte { return t.value.AppendTyped(t.key.AppendTyped(dst, key), value) }
	case s.protocol == keyOnlyProtocol:
		return func(dst, key, _ []byte) []byte { return append(appendPlain(dst, t.key, key), '\n') }
	case s.keyless:
		return func(dst, _, value []byte) []byte { return append(appendPlain(dst, t.value, value), '\n') }
	default:
		return func(dst, key, value []byte) []byte {
			return append(appendPlain(append(appendPlain(dst, t.key, key), s.separator...), t.value, value), '\n')
		}
	}
}

func appendPlain(dst []byte, t writable.Type, payload []byte) []byte {
	if t.IsBytes() {
		return append(dst, payload...)
	}
	return t.AppendText(dst, payload)
}

// appendRaw sends bytes as they are, and any other Writable serialised.
func appendRaw(dst []byte, t writable.Type, payload []byte) []byte {
	start := len(dst)
	if dst = append(dst, 0, 0, 0, 0); t == writable.Text {
		dst = t.AppendSerialised(dst, payload)
	} else {
		dst = append(dst, payload...)
	}
	binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// receiving is how records come from a command.
type receiving struct {
	protocol
	separator []byte
	keyFields int
}

// decode reads stdout to its end. name describes it for errors.
func (r receiving) decode(stdout io.Reader, name string, maxRecord int, emit sink) error {
	switch r.protocol {
	case rawProtocol:
		return decodeBinary(stdout, name, maxRecord, 4, rawLength, emit)
	case typedProtocol:
		return decodeBinary(stdout, name, maxRecord, 0, writable.TypedLength, emit)
	default:
	}
	lines := format.PipeLines(stdout, name, maxRecord)
	for _, line, ok := lines.Next(); ok; _, line, ok = lines.Next() {
		if err := emit(r.cut(line)); err != nil {
			return err
		}
	}
	if bad, ok := errors.AsType[*format.BadInputError](lines.Err()); ok {
		return task.FatalError{Err: fmt.Errorf("%s has a line %s", bad.Path, format.TooLarge(maxRecord))}
	}
	return lines.Err()
}

// cut makes all of a line the key if it has too few fields.
func (r receiving) cut(line []byte) (key, value []byte) {
	if r.protocol == keyOnlyProtocol {
		return line, nil
	}
	start := 0
	for range r.keyFields {
		var length int
		if len(r.separator) == 1 {
			length = bytes.IndexByte(line[start:], r.separator[0])
		} else {
			length = bytes.Index(line[start:], r.separator)
		}
		if length < 0 {
			return line, nil
		}
		start += length + len(r.separator)
	}
	return line[:start-len(r.separator)], line[start:]
}

// rawLength is writable.TypedLength for rawbytes.
func rawLength(data []byte) (int, error) {
	if len(data) < 4 {
		return -1, nil
	}
	size := int(int32(binary.BigEndian.Uint32(data)))
	switch {
	case size < 0:
		return -1, fmt.Errorf("a length is %d", size)
	case size > len(data)-4:
		return -1, nil
	default:
		return 4 + size, nil
	}
}

// decodeBinary reads items in pairs, each with header bytes before its payload. Its buffer grows with
// what has come, and never by what a length claims.
func decodeBinary(stdout io.Reader, name string, maxRecord, header int, length func([]byte) (int, error), emit sink) error {
	var buf []byte
	var offset int64
	bad := func(unread []byte, why any) error {
		return fmt.Errorf("%s, offset %d: %v, at %.40q; does the command print anything else on stdout?", name, offset, why, unread)
	}
	for ended := false; !ended; {
		buf = slices.Grow(buf, max(len(buf), pipeSize))
		n, err := io.ReadFull(stdout, buf[len(buf):cap(buf)])
		if ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !ended {
			return err
		}
		unread := buf[:len(buf)+n]
		for {
			valueSize := -1
			keyEnd, err := length(unread)
			if keyEnd >= 0 {
				valueSize, err = length(unread[keyEnd:])
			}
			if err != nil {
				return bad(unread, err)
			}
			if valueSize < 0 {
				break
			}
			if err := emit(unread[header:keyEnd], unread[keyEnd:][header:valueSize]); err != nil {
				return err
			}
			unread, offset = unread[keyEnd+valueSize:], offset+int64(keyEnd+valueSize)
		}
		if len(unread) > maxRecord {
			return bad(unread, "a record is "+format.TooLarge(maxRecord))
		}
		buf = append(buf[:0], unread...)
	}
	if len(buf) > 0 {
		return bad(buf, "it ends inside a record")
	}
	return nil
}
