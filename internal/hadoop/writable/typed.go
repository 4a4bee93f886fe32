package writable

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// The codes of typed bytes. Those from firstOwnCode to lastOwnCode are laid out as bytesCode is.
const (
	bytesCode    = 0
	stringCode   = 7
	vectorCode   = 8
	listCode     = 9
	mapCode      = 10
	firstOwnCode = 50
	lastOwnCode  = 200
	endOfList    = 255

	maxTypedDepth = 1000
)

// scalars are the types of codes 1 to 6.
var scalars = [...]Type{1: Byte, 2: Boolean, 3: Int, 4: Long, 5: Float, 6: Double}

// TypedLength returns the length of the value at the start of data, or -1 if data ends inside it.
func TypedLength(data []byte) (int, error) { return typedLength(data, 0) }

func typedLength(data []byte, depth int) (int, error) {
	if len(data) == 0 {
		return -1, nil
	}
	code, end, items := data[0], 1, int64(-1)
	switch {
	case depth > maxTypedDepth:
		return -1, errors.New("a typed-bytes value is nested too deeply")
	case code > bytesCode && code < stringCode:
		end, items = end+fixedSizes[scalars[code]], 0
	case code > mapCode && code < firstOwnCode || code > lastOwnCode:
		return -1, fmt.Errorf("%d is no code of typed bytes", code)
	case code == listCode:
	case len(data) < 5:
		return -1, nil
	default:
		if end, items = 5, int64(int32(binary.BigEndian.Uint32(data[1:]))); items < 0 {
			return -1, fmt.Errorf("a typed-bytes value has the length %d", items)
		}
		if code == mapCode {
			items *= 2
		} else if code != vectorCode {
			end, items = end+int(items), 0
		}
	}
	for ; items != 0; items-- {
		if code == listCode && end < len(data) && data[end] == endOfList {
			return end + 1, nil
		}
		n, err := typedLength(data[end:], depth+1)
		if n < 0 {
			return -1, err
		}
		end += n
	}
	if end > len(data) {
		return -1, nil
	}
	return end, nil
}

// AppendTyped appends a value as typed bytes.
func (t Type) AppendTyped(dst, payload []byte) []byte {
	sized := func(code byte, data []byte) []byte {
		return append(binary.BigEndian.AppendUint32(append(dst, code), uint32(len(data))), data...)
	}
	switch t {
	case Typed:
		return append(dst, payload...)
	case Text:
		return sized(stringCode, Decoded(payload))
	case Bytes:
		return sized(bytesCode, payload)
	case VInt:
		return binary.BigEndian.AppendUint32(append(dst, 3), uint32(t.Integer(payload)))
	case VLong:
		return binary.BigEndian.AppendUint64(append(dst, 4), uint64(t.Integer(payload)))
	case Null, Short: // these have no code, and go with the name of their class
		return sized(firstOwnCode, append(Bytes.AppendSerialised(nil, []byte(t.Class())), payload...))
	default:
		return append(append(dst, byte(slices.Index(scalars[:], t))), payload...)
	}
}

// appendTypedText prints a whole value as Java does.
func appendTypedText(dst, value []byte) []byte {
	switch code := value[0]; {
	case code == stringCode:
		return append(dst, Decoded(value[5:])...)
	case code == bytesCode || code >= firstOwnCode:
		return hex.AppendEncode(dst, value[5:])
	case code < stringCode:
		return scalars[code].AppendText(dst, value[1:])
	case code == mapCode:
		return appendMapText(dst, typedItems(value[5:]))
	case code == listCode:
		value = value[1 : len(value)-1]
	default:
		value = value[5:]
	}
	dst = append(dst, '[')
	for i, item := range typedItems(value) {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = appendTypedText(dst, item)
	}
	return append(dst, ']')
}

func typedItems(data []byte) (items [][]byte) {
	for len(data) > 0 {
		n, _ := TypedLength(data)
		items, data = append(items, data[:n]), data[n:]
	}
	return items
}

// appendMapText has each key once, in order, since Hadoop reads a map into a TreeMap.
func appendMapText(dst []byte, items [][]byte) []byte {
	entries := map[string][][]byte{}
	for pair := range slices.Chunk(items, 2) {
		entries[string(mapOrder(pair[0]))] = pair
	}
	dst = append(dst, '{')
	for i, key := range slices.Sorted(maps.Keys(entries)) {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = appendTypedText(append(appendTypedText(dst, entries[key][0]), '='), entries[key][1])
	}
	return append(dst, '}')
}

// mapOrder returns bytes that sort as Java's objects do. Keys that Java cannot compare go by their codes.
func mapOrder(key []byte) []byte {
	switch code := key[0]; {
	case code == stringCode:
		order := []byte{code}
		for _, unit := range Units(key[5:]) {
			order = binary.BigEndian.AppendUint16(order, unit)
		}
		return order
	case code == bytesCode || code >= firstOwnCode:
		return append([]byte{bytesCode}, key[5:]...)
	case code < stringCode:
		return scalars[code].AppendSortKey([]byte{code}, key[1:])
	default:
		return key
	}
}
