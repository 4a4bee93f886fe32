package writable

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"
)

func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

func TestValuesPrintAndHashAsInJava(t *testing.T) {
	for _, c := range []struct {
		Type
		serialised, text string
		hash             int32
	}{
		{Text, "02 c3a9", "é", -1017}, {Bytes, "00000002 61ff", "61 ff", 3967}, {Null, "", "(null)", 0}, {Boolean, "01", "true", 0},
		{Int, "fffffffb", "-5", -5}, {Long, "0000000100000007", "4294967303", 7}, {VLong, "8770", "-113", -113},
		{Float, "3fc00000", "1.5", 1069547520}, {Double, "3ff8000000000000", "1.5", 0},
	} {
		payload, err := c.Payload(unhex(c.serialised))
		if text := c.AppendText(nil, payload); err != nil || string(text) != c.text || c.Hash(payload) != c.hash {
			t.Errorf("%v %s gave %s, hash %d, %v", c.Type, c.serialised, text, c.Hash(payload), err)
		}
		if _, err := c.Payload(unhex(c.serialised + "00")); err == nil {
			t.Errorf("%v took a byte too many", c.Type)
		}
	}
}

func TestTypedBytesPrintAsInJava(t *testing.T) {
	for value, want := range map[string]string{
		"00 00000002 61ff": "61ff",
		"09 0300000001 07 00000001 78 08 00000000 ff":     "[1, x, []]",
		"0a 00000003 0104 0201 01f0 0201 0104 0200":       "{-16=true, 4=false}",
		"0a 00000002 07 00000001 62 0101 0700000000 09ff": "{=[], b=1}",
	} {
		if got := Typed.AppendText(nil, unhex(value)); string(got) != want {
			t.Errorf("%s gave %s, want %s", value, got, want)
		}
	}
}

func TestBadTypedBytesAreRefused(t *testing.T) {
	for _, value := range []string{"0b", "ff", "07 ffffffff", "08 00000001 c9", strings.Repeat("09", 100_000)} {
		if n, err := TypedLength(unhex(value)); err == nil {
			t.Errorf("%.20s has the length %d", value, n)
		}
	}
}

func TestDoublesAreReadAndSpelledAsInJava(t *testing.T) {
	for text, want := range map[string]string{
		"3": "3.0", "\x011e7d\x01": "1.0E7", "9999999": "9999999.0", ".001": "0.001", "1.25e-4F": "1.25E-4", "-0": "-0.0", "0x1p-2": "0.25",
		"+NaN": "NaN", "-1e999": "-Infinity", "+Infinity": "Infinity",
		"nan": "", "inf": "", "Infinityd": "", "1_0": "", "0x10": "", "": "", "\u00a01": "",
	} {
		f, err := ParseJavaDouble(text)
		if got := string(AppendJavaFloat(nil, f, 64)); err == nil && got != want || err != nil && want != "" {
			t.Errorf("%q gave %s and %v, want %q", text, got, err, want)
		}
	}
}

// FuzzPayloads wants whatever passes as a value to survive each of its forms.
func FuzzPayloads(f *testing.F) {
	f.Add(uint8(Typed), unhex("0000000e 0a 00000001 07 00000000 09 0201 ff"), unhex("00000002 01ff"))
	f.Add(uint8(Double), unhex("bff8000000000000"), unhex("c000000000000000"))
	f.Add(uint8(VInt), unhex("8770"), unhex("7f"))
	f.Fuzz(func(t *testing.T, kind uint8, serialised, another []byte) {
		typ := Type(kind) % types
		payload, err := typ.Payload(serialised)
		if err != nil {
			return
		}
		if back, err := typ.Payload(typ.AppendSerialised(nil, payload)); err != nil || !bytes.Equal(back, payload) {
			t.Fatalf("%x came back as %x, %v", payload, back, err)
		}
		typed := typ.AppendTyped(nil, payload)
		if n, err := TypedLength(typed); n != len(typed) {
			t.Fatalf("%x has the length %d, %v", typed, n, err)
		}
		if n, err := TypedLength(typed[:len(typed)-1]); n != -1 || err != nil {
			t.Fatalf("%x less a byte has the length %d, %v", typed, n, err)
		}
		text, typedText := typ.AppendText(nil, payload), Typed.AppendText(nil, typed)
		if typ != Bytes && typ != Null && typ != Short && typ != VInt && !bytes.Equal(Decoded(text), typedText) {
			t.Fatalf("%x prints as %q, but as typed bytes as %q", payload, text, typedText)
		}
		if other, err := typ.Payload(another); err == nil && !typ.IsBytes() {
			less := typ.Integer(payload) < typ.Integer(other)
			if typ == Float || typ == Double {
				less = typ.Number(payload) < typ.Number(other)
			}
			if less && bytes.Compare(typ.AppendSortKey(nil, payload), typ.AppendSortKey(nil, other)) >= 0 {
				t.Fatalf("%x does not sort before %x", payload, other)
			}
		}
	})
}
