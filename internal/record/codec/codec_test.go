package codec_test

import (
	"bytes"
	"cmp"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/rackfold/rackfold/internal/record/codec"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type key struct {
	Name   string
	Down   string `rackfold:"desc"`
	Small  int8
	Score  float64 `rackfold:"desc"`
	Big    uint64
	Signed int64
	Tail   string
}

func compareKeys(a, b key) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(b.Down, a.Down), cmp.Compare(a.Small, b.Small),
		cmp.Compare(b.Score, a.Score), cmp.Compare(a.Big, b.Big), cmp.Compare(a.Signed, b.Signed), cmp.Compare(a.Tail, b.Tail))
}

func TestKeysSortAsTheirValues(t *testing.T) {
	keys := must(codec.ForKey[key]())
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xff}), 0, 3), func(b []byte) string { return string(b) })
	draw := rapid.Custom(func(t *rapid.T) key {
		return key{text.Draw(t, "a"), text.Draw(t, "b"), rapid.Int8().Draw(t, "c"), rapid.Float64().Draw(t, "d"),
			rapid.Uint64().Draw(t, "e"), rapid.Int64().Draw(t, "f"), text.Draw(t, "g")}
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := draw.Draw(t, "a"), draw.Draw(t, "b")
		for field := range reflect.TypeFor[key]().NumField() { // let each field in turn decide
			encodedA, encodedB := keys.NewEncoder().Encode(a), keys.NewEncoder().Encode(b)
			if got := bytes.Compare(encodedA, encodedB); got != compareKeys(a, b) || keys.NewDecoder().Decode(encodedA) != a {
				t.Fatalf("%+v and %+v gave %x and %x", a, b, encodedA, encodedB)
			}
			reflect.ValueOf(&b).Elem().Field(field).Set(reflect.ValueOf(a).Field(field))
		}
	})
}

func ascending[T any](t *testing.T, values ...T) {
	t.Helper()
	keys := must(codec.ForKey[T]())
	var previous []byte
	for i, value := range values {
		encoded := keys.NewEncoder().Encode(value)
		if got := keys.NewDecoder().Decode(encoded); i > 0 && bytes.Compare(previous, encoded) >= 0 || !reflect.DeepEqual(got, value) {
			t.Errorf("%v gave %x, after %x, and came back as %v", value, encoded, previous, got)
		}
		previous = encoded
	}
}

func TestEdgesOfEachKeyType(t *testing.T) {
	ascending(t, math.MinInt64, -1<<32-1, -257, -256, -2, -1, 0, 238, 239, 255, 256, 1<<32, math.MaxInt64)
	ascending[uint64](t, 0, 1<<63, math.MaxUint64)
	ascending(t, math.Inf(-1), -1, -math.SmallestNonzeroFloat64, 0, 1, math.Inf(1))
	ascending(t, false, true)
	ascending(t, [2]string{"a", "z"}, [2]string{"a\x00", ""}, [2]string{"b", ""})
	ascending(t, time.Time{}, time.Unix(-1, 5).UTC(), time.Unix(0, 0).UTC(), time.Unix(0, 1).UTC(), time.Unix(1<<40, 0).UTC())
	ascending(t, netip.MustParseAddr("9.0.0.1"), netip.MustParseAddr("10.0.0.1"))
}

func TestEqualKeysAreOne(t *testing.T) {
	floats, times := must(codec.ForKey[float64]()), must(codec.ForKey[time.Time]())
	now := time.Now()
	for _, pair := range [][2][]byte{
		{floats.NewEncoder().Encode(0), floats.NewEncoder().Encode(math.Copysign(0, -1))},
		{floats.NewEncoder().Encode(math.NaN()), floats.NewEncoder().Encode(-math.NaN())},
		{times.NewEncoder().Encode(now), times.NewEncoder().Encode(now.In(time.FixedZone("", 3600)))},
	} {
		if !bytes.Equal(pair[0], pair[1]) {
			t.Errorf("%x and %x", pair[0], pair[1])
		}
	}
}

type tree struct {
	Label    string
	Children []tree
	Weights  map[string][]float32
	Next     *int16
	Flags    [2]bool
}

// stamped has time.Time's MarshalBinary, which would drop Count.
type stamped struct {
	time.Time
	Count int
}

func roundTrip[T any](t rapid.TB, value T) {
	values := must(codec.ForValue[T]())
	encoded := bytes.Clone(values.NewEncoder().Encode(value))
	got := values.NewDecoder().Decode(encoded)
	again := values.NewEncoder().Encode(value)
	if !bytes.Equal(encoded, again) {
		t.Fatalf("%+v gave %x, then %x", value, encoded, again)
	}
	if clear(encoded); !reflect.DeepEqual(got, value) {
		t.Fatalf("got %+v, want %+v", got, value)
	}
}

func TestValuesComeBackWhole(t *testing.T) {
	roundTrip(t, stamped{time.Unix(5, 6).In(time.FixedZone("", -7200)), 7})
	roundTrip(t, tree{Children: []tree{{}, {Children: []tree{}, Weights: map[string][]float32{}}}})
	rapid.Check(t, func(t *rapid.T) {
		leaf := tree{
			Label: rapid.String().Draw(t, "label"), Next: rapid.Ptr(rapid.Int16(), true).Draw(t, "next"), Flags: [2]bool{false, true},
			Weights: rapid.MapOf(rapid.String(), rapid.SliceOf(rapid.Float32())).Draw(t, "weights"),
		}
		roundTrip(t, tree{Label: "root", Children: []tree{leaf, leaf}})
	})
}

func second[T any](_ T, err error) error { return err }

func TestTypesThatWouldLoseDataAreRefused(t *testing.T) {
	for want, err := range map[string]error{
		"is unexported":    second(codec.ForValue[struct{ A, b int }]()),
		"cannot be stored": second(codec.ForValue[map[string][]any]()),
		"has no order":     second(codec.ForKey[struct{ A []int }]()),
		"only \"desc\"": second(codec.ForKey[struct {
			A int `rackfold:"dsc"`
		}]()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTextColumns(t *testing.T) {
	value := struct {
		Inner   struct{ A, B int8 }
		Nothing struct{}
		F, G    float64
		When    time.Time
		Took    time.Duration
		List    []string
		Absent  *int
		Raw     []byte
	}{F: 1e6, G: 1e-9, When: time.Unix(0, 0).UTC(), Took: time.Second, List: []string{"x"}, Raw: []byte("\xff")}
	value.Inner.B = -3
	var got []byte
	for _, column := range must(codec.Columns(reflect.TypeOf(value))) {
		got = append(column.Append(got, unsafe.Add(unsafe.Pointer(&value), column.Offset)), '|')
	}
	if want := "0|-3|1000000|1e-09|1970-01-01T00:00:00Z|1s|[\"x\"]||\xff|"; string(got) != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestALengthThatTheDataCannotFillIsRefused(t *testing.T) {
	if got := must(codec.Unmarshal(must(codec.Marshal(make([]struct{}, 9))), reflect.TypeFor[[]struct{}]())); got.Len() != 9 {
		t.Errorf("got %d elements that take no bytes", got.Len())
	}
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "does not fit in 0 bytes") {
			t.Errorf("got %v", err)
		}
	}()
	must(codec.Unmarshal(must(codec.Marshal(int64(1)<<40)), reflect.TypeFor[[]int]()))
}

func FuzzDecode(f *testing.F) {
	type value struct {
		Counts map[string]int
		Keys   []key
		Next   *string
		Rest   []byte
	}
	values := must(codec.ForValue[value]())
	f.Add(values.NewEncoder().Encode(value{map[string]int{"a": 1}, []key{{Name: "b"}}, new("c"), []byte("d")}))
	f.Add(must(codec.Marshal(int64(1) << 30)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var decoded value
		func() {
			defer func() { _ = recover() }() // which fails an attempt; running out of memory cannot be recovered
			decoded = values.NewDecoder().Decode(data)
		}()
		encoded := values.NewEncoder().Encode(decoded)
		if again := values.NewEncoder().Encode(values.NewDecoder().Decode(encoded)); !bytes.Equal(again, encoded) {
			t.Errorf("%x comes back as %x", encoded, again)
		}
	})
}
