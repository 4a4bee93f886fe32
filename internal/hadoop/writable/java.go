package writable

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// HashBytes carries Hadoop's hash on over data, whose bytes are signed.
func HashBytes(hash int32, data []byte) int32 {
	for ; len(data) >= 4; data = data[4:] { // four at a time, so that the products do not wait for each other
		hash = hash*(31*31*31*31) + int32(int8(data[0]))*(31*31*31) + int32(int8(data[1]))*(31*31) + int32(int8(data[2]))*31 + int32(int8(data[3]))
	}
	for _, b := range data {
		hash = 31*hash + int32(int8(b))
	}
	return hash
}

// Units returns text as a Java string.
func Units(text []byte) []uint16 { return utf16.Encode(bytes.Runes(Decoded(text))) }

// HashString is the hashCode of text as a Java string.
func HashString(text []byte) (hash int32) {
	for _, r := range string(Decoded(text)) {
		if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
			hash, r = 31*hash+high, low
		}
		hash = 31*hash + r
	}
	return hash
}

// Decoded returns text as it is after Java has made a string of it. Where Go puts a U+FFFD for each bad
// byte, Java puts one for each start of a character.
func Decoded(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	var decoded []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			size = badLength(text)
		}
		decoded, text = utf8.AppendRune(decoded, r), text[size:]
	}
	return decoded
}

func badLength(text []byte) int {
	follows := func(i int) bool { return i < len(text) && !utf8.RuneStart(text[i]) }
	size := 1
	if text[0] == 0xed { // half of a UTF-16 pair
		for size < 3 && follows(size) {
			size++
		}
		return size
	}
	for follows(size) && !utf8.FullRune(text[:size+1]) {
		size++
	}
	return size
}

// ParseJavaDouble takes what Java does: " 1.5f" and "+NaN", but neither "nan" nor "1_0".
func ParseJavaDouble(text string) (float64, error) {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	switch text {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), nil
	case "Infinity", "+Infinity", "-Infinity":
	default:
		if strings.ContainsAny(text, "_nN") {
			return 0, strconv.ErrSyntax
		}
		if last := len(text) - 1; last > 0 && strings.IndexByte("dDfF", text[last]) >= 0 {
			text = text[:last]
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrRange) {
		return f, nil
	}
	return f, err
}

// AppendJavaFloat spells a float of 32 or 64 bits as Java does: 3.0, 0.001, 1.0E7, 1.0E-4.
func AppendJavaFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	style := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-3 || size >= 1e7) {
		style = 'E'
	}
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(nil, f, style, -1, bits), []byte("E"))
	if dst = append(dst, digits...); !bytes.Contains(digits, []byte(".")) {
		dst = append(dst, ".0"...)
	}
	if power, err := strconv.Atoi(string(exponent)); err == nil {
		dst = strconv.AppendInt(append(dst, 'E'), int64(power), 10)
	}
	return dst
}
