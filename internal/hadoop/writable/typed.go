package writable

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"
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

// appendTypedText prints a whole value as Java does, and returns its hashCode too.
func appendTypedText(dst, value []byte) (_ []byte, hash int32) {
	switch code := value[0]; {
	case code == stringCode:
		return append(dst, Decoded(value[5:])...), HashString(value[5:])
	case code == bytesCode || code >= firstOwnCode:
		return hex.AppendEncode(dst, value[5:]), HashBytes(1, value[5:])
	case code < stringCode:
		t := scalars[code]
		n := t.Integer(value[1:])
		if t == Boolean {
			n = 1237 - 6*min(n&0xff, 1)
		} else if t == Long || t == Double {
			n ^= n >> 32
		}
		return t.AppendText(dst, value[1:]), int32(n)
	case code == mapCode:
		return appendMapText(dst, typedItems(value[5:]))
	case code == listCode:
		value = value[1 : len(value)-1]
	default:
		value = value[5:]
	}
	dst, hash = append(dst, '['), 1
	for i, item := range typedItems(value) {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		var itemHash int32
		dst, itemHash = appendTypedText(dst, item)
		hash = 31*hash + itemHash
	}
	return append(dst, ']'), hash
}

func typedItems(data []byte) (items [][]byte) {
	for len(data) > 0 {
		n, _ := TypedLength(data)
		items, data = append(items, data[:n]), data[n:]
	}
	return items
}

// appendMapText has the entries in the order of a HashMap's buckets.
func appendMapText(dst []byte, items [][]byte) (_ []byte, hash int32) {
	type entry struct {
		text   []byte
		bucket uint32
	}
	buckets := uint32(1) << bits.Len(uint(max(len(items)/2, 1)-1))
	if uint32(len(items)/2) > buckets*3/4 {
		buckets *= 2
	}
	var entries []entry
	for pair := range slices.Chunk(items, 2) {
		text, keyHash := appendTypedText(nil, pair[0])
		text, valueHash := appendTypedText(append(text, '='), pair[1])
		hash += keyHash ^ valueHash
		entries = append(entries, entry{text, (uint32(keyHash) ^ uint32(keyHash)>>16) % buckets})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.bucket, b.bucket) })
	dst = append(dst, '{')
	for i, e := range entries {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = append(dst, e.text...)
	}
	return append(dst, '}'), hash
}
