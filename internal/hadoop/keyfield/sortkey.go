package keyfield

import (
	"bytes"
	"encoding/binary"
)

// Each range's part of a sort key starts with one of these.
const (
	missing = iota
	negative
	zero
	positive
	text
)

// AppendSortKey appends bytes whose order is that which the ranges give the keys. No range's part is a
// prefix of another's, so inverting one reverses its order.
func (c *Cutter) AppendSortKey(dst, key []byte) []byte {
	c.locate(key)
	for _, r := range c.Ranges {
		start := len(dst)
		switch part, short, found := c.cut(key, r); {
		case !found:
			dst = append(dst, missing)
		case r.Numeric:
			dst = appendNumber(dst, part)
		case short > 0: // Hadoop compares the negative lengths
			dst = binary.BigEndian.AppendUint32(append(dst, negative), ^uint32(short))
		default:
			dst = appendText(append(dst, text), part)
		}
		if r.Reverse {
			invert(dst[start:])
		}
	}
	return dst
}

func invert(data []byte) {
	for i := range data {
		data[i] = ^data[i]
	}
}

// appendText ends with 00 00, and writes a 00 of the text as 00 01.
func appendText(dst, part []byte) []byte {
	for at := bytes.IndexByte(part, 0); at >= 0; at = bytes.IndexByte(part, 0) {
		dst, part = append(append(dst, part[:at]...), 0, 1), part[at+1:]
	}
	return append(append(dst, part...), 0, 0)
}

func cutDigits(part []byte) (digits, rest []byte) {
	n := 0
	for n < len(part) && part[n]-'0' <= 9 {
		n++
	}
	return part[:n], part[n:]
}

// appendNumber orders by the number at the start of part, of any length, which is 0 if there is none.
// Among equal whole numbers, as in Hadoop, 07 comes before 7, and that before 7a and then 7b.
func appendNumber(dst, part []byte) []byte {
	minus := len(part) > 0 && part[0] == '-'
	if minus {
		part = part[1:]
	}
	padded, rest := cutDigits(part)
	whole, fraction, tie := bytes.TrimLeft(padded, "0"), []byte(nil), byte(1)
	switch {
	case len(rest) > 0 && rest[0] == '.':
		fraction, _ = cutDigits(rest[1:])
		fraction = bytes.TrimRight(fraction, "0")
	case len(rest) > 0:
		tie = max(rest[0], 2)
	case len(whole) < len(padded) && len(whole) > 0 && !minus:
		tie = 0
	}
	if len(whole)+len(fraction) == 0 {
		return append(dst, zero, tie)
	}
	start := len(dst) + 1
	if len(whole) < 0xff {
		dst = append(dst, positive, byte(len(whole)))
	} else {
		dst = binary.BigEndian.AppendUint32(append(dst, positive, 0xff), uint32(len(whole)))
	}
	// Two digits to a byte, each as 1 to 10, and then a 0.
	pending := byte(0)
	for _, digits := range [...][]byte{whole, fraction} {
		for _, digit := range digits {
			if pending == 0 {
				pending = (digit - '0' + 1) << 4
			} else {
				dst, pending = append(dst, pending|(digit-'0'+1)), 0
			}
		}
	}
	if dst = append(dst, pending, tie); minus {
		dst[start-1] = negative
		invert(dst[start:])
	}
	return dst
}
