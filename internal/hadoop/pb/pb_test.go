package pb

import (
	"encoding/hex"
	"reflect"
	"testing"
)

type inner struct {
	Text string `pb:"1"`
}

type message struct {
	Plain    int32   `pb:"1"`
	Zigzag   int64   `pb:"2,zigzag"`
	Optional *inner  `pb:"3"`
	Repeated []inner `pb:"4"`
	Absent   string  `pb:"5,omitzero"`
	Flag     bool    `pb:"6"`
	Bytes    []byte  `pb:"7"`
}

func TestZerosAreSentAndUnknownFieldsPassedOver(t *testing.T) {
	for want, m := range map[string]message{
		"080010003000": {},
		"08ffffffffffffffffff0110031a020a0022030a016122030a016230013a00": {-1, -2, &inner{}, []inner{{"a"}, {"b"}}, "", true, []byte{}},
	} {
		data := Marshal(m)
		var back message
		if err := Unmarshal(append(data, 0x78, 0x01), &back); hex.EncodeToString(data) != want || err != nil || !reflect.DeepEqual(back, m) {
			t.Errorf("%+v is %x, and comes back as %+v, %v", m, data, back, err)
		}
	}
}

func FuzzWhatIsReadIsWrittenBack(f *testing.F) {
	f.Add(Marshal(message{1, 2, &inner{"a"}, []inner{{"b"}}, "c", true, []byte("d")}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second message
		if Unmarshal(data, &first) != nil {
			return
		}
		if err := Unmarshal(Marshal(first), &second); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v comes back as %+v, %v", first, second, err)
		}
	})
}
