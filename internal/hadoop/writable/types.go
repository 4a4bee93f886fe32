package writable

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Type is a class of Writable. Its methods take a payload: the serialised form, less any length in front.
type Type uint8

// Typed is a TypedBytesWritable, whose payload is one typed-bytes value.
const (
	Text Type = iota
	Bytes
	Typed
	Null
	Boolean
	Byte
	Short
	Int
	Long
	VInt
	VLong
	Float
	Double
	types
)

var names = [types]string{"Text", "BytesWritable", "TypedBytesWritable", "NullWritable", "BooleanWritable", "ByteWritable",
	"ShortWritable", "IntWritable", "LongWritable", "VIntWritable", "VLongWritable", "FloatWritable", "DoubleWritable"}

var fixedSizes = [types]int{Boolean: 1, Byte: 1, Short: 2, Int: 4, Long: 8, Float: 4, Double: 8}

func (t Type) String() string { return names[t] }

// Class is the full name of the Java class.
func (t Type) Class() string {
	if t == Typed {
		return "org.apache.hadoop.typedbytes." + names[t]
	}
	return "org.apache.hadoop.io." + names[t]
}

// TypeOf finds a type by its class.
func TypeOf(class string) (Type, error) {
	for t := range types {
		if t.Class() == strings.TrimSpace(class) {
			return t, nil
		}
	}
	return 0, fmt.Errorf("the Java class %q cannot be read, since Rackfold runs no Java; it knows %s", class, strings.Join(names[:], ", "))
}

// Payload checks a serialised value, and returns its payload.
func (t Type) Payload(serialised []byte) (payload []byte, err error) {
	payload, size := serialised, int64(fixedSizes[t])
	switch t {
	case Text, VInt, VLong:
		var rest []byte
		if size, rest = CutVLong(serialised); t == Text {
			payload = rest
		} else if size = -1; rest != nil && len(rest) == 0 {
			return payload, nil
		}
	case Bytes, Typed:
		if size = -1; len(serialised) >= 4 {
			size, payload = int64(binary.BigEndian.Uint32(serialised)), serialised[4:]
		}
		if n, _ := TypedLength(payload); t == Typed && n != len(payload) {
			size = -1
		}
	default:
	}
	if size != int64(len(payload)) {
		return nil, fmt.Errorf("%d bytes are no whole %s", len(serialised), t)
	}
	return payload, nil
}

// CutVLong reads the number at the start of data. It returns -1 and nil if that is cut off.
func CutVLong(data []byte) (n int64, rest []byte) {
	if len(data) > 0 && data[0] < 0x80 {
		return int64(data[0]), data[1:]
	}
	r := bytes.NewReader(data)
	n, err := ReadVLong(r)
	if err != nil {
		return -1, nil
	}
	return n, data[len(data)-r.Len():]
}

// AppendSerialised undoes Payload.
func (t Type) AppendSerialised(dst, payload []byte) []byte {
	switch t {
	case Text:
		dst = AppendVLong(dst, int64(len(payload)))
	case Bytes, Typed:
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(payload)))
	default:
	}
	return append(dst, payload...)
}

// IsBytes reports whether the payload is any bytes, which sort as they are.
func (t Type) IsBytes() bool { return t <= Typed }

// Integer returns the value of a whole number or a Boolean, and the bits of a Float or a Double.
func (t Type) Integer(payload []byte) (n int64) {
	if t == VInt || t == VLong {
		n, _ = CutVLong(payload)
		return n
	}
	for i, b := range payload {
		if n = n<<8 | int64(b); i == 0 {
			n = int64(int8(b))
		}
	}
	return n
}

// Number returns the value of a Float or a Double.
func (t Type) Number(payload []byte) float64 {
	if t == Float {
		return float64(math.Float32frombits(binary.BigEndian.Uint32(payload)))
	}
	return math.Float64frombits(binary.BigEndian.Uint64(payload))
}

// AppendText appends what Java's toString gives, except that a Text's bytes pass untouched.
func (t Type) AppendText(dst, payload []byte) []byte {
	switch t {
	case Text:
		return append(dst, payload...)
	case Bytes:
		return fmt.Appendf(dst, "% x", payload)
	case Typed:
		return appendTypedText(dst, payload)
	case Null:
		return append(dst, "(null)"...)
	case Boolean:
		return strconv.AppendBool(dst, payload[0] != 0)
	case Float, Double:
		return AppendJavaFloat(dst, t.Number(payload), 8*len(payload))
	default:
		return strconv.AppendInt(dst, t.Integer(payload), 10)
	}
}

// Hash is Java's hashCode.
func (t Type) Hash(payload []byte) int32 {
	switch {
	case t.IsBytes():
		return HashBytes(1, payload)
	case t == Boolean:
		return 1 - int32(min(payload[0], 1))
	default:
		return int32(t.Integer(payload))
	}
}

// AppendSortKey appends bytes that sort as the values do.
func (t Type) AppendSortKey(dst, payload []byte) []byte {
	if t.IsBytes() {
		return append(dst, payload...)
	}
	n := t.Integer(payload)
	if (t == Float || t == Double) && n < 0 {
		n ^= math.MaxInt64
	}
	return binary.BigEndian.AppendUint64(dst, uint64(n)^1<<63)
}
