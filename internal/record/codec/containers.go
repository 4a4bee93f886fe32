package codec

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// maxDepth stops a value that contains itself before the stack takes all memory.
const maxDepth = 100_000

func (w *writer) nest(t reflect.Type) {
	if w.depth++; w.depth > maxDepth {
		panic(fmt.Errorf("a %s is nested over %d deep; does it point to itself?", t, maxDepth))
	}
}

func (c *coder) encodeRow(w *writer, first unsafe.Pointer, count int, size uintptr) {
	for i := range uintptr(count) {
		c.encode(w, unsafe.Add(first, i*size))
	}
}

func (c *coder) decodeRow(r *reader, first unsafe.Pointer, count int, size uintptr) {
	for i := range uintptr(count) {
		c.decode(r, unsafe.Add(first, i*size))
	}
}

func (d *deriver) arrayCoder(t reflect.Type, r role) (coder, error) {
	count, size := t.Len(), t.Elem().Size()
	if t.Elem().Kind() == reflect.Uint8 {
		return coder{
			func(w *writer, p unsafe.Pointer) { w.buf = append(w.buf, unsafe.Slice((*byte)(p), count)...) },
			func(r *reader, p unsafe.Pointer) { copy(unsafe.Slice((*byte)(p), count), r.take(count)) },
		}, nil
	}
	element, err := d.derive(t.Elem(), role{key: r.key})
	return coder{
		func(w *writer, p unsafe.Pointer) { element.encodeRow(w, p, count, size) },
		func(r *reader, p unsafe.Pointer) { element.decodeRow(r, p, count, size) },
	}, err
}

// A slice, a map and a pointer start with their number of elements, or with isNil.
const isNil = -1

// count refuses a slice's length that the data cannot fill, as when records that a step kept are read as another type.
func (r *reader) count(t reflect.Type, element *coder) int {
	count := int(r.int())
	if count > len(r.data) {
		var zero writer
		if element.encode(&zero, reflect.New(t.Elem()).UnsafePointer()); len(zero.buf) > 0 { // a struct{} takes no bytes
			panic(fmt.Errorf("a %s of %d elements does not fit in %d bytes; has a step's type changed, and not its Version?", t, count, len(r.data)))
		}
	}
	return count
}

func (d *deriver) sliceCoder(t reflect.Type) (coder, error) {
	element, err := d.derive(t.Elem(), role{})
	size := t.Elem().Size()
	return coder{
		func(w *writer, p unsafe.Pointer) {
			slice := *(*[]struct{})(p) // every slice has the same header
			if slice == nil {
				w.buf = appendInt(w.buf, isNil)
				return
			}
			w.buf = appendInt(w.buf, int64(len(slice)))
			w.nest(t)
			element.encodeRow(w, unsafe.Pointer(unsafe.SliceData(slice)), len(slice), size)
			w.depth--
		},
		func(r *reader, p unsafe.Pointer) {
			if count := r.count(t, element); count != isNil {
				slice := reflect.MakeSlice(t, count, count)
				element.decodeRow(r, slice.UnsafePointer(), count, size)
				reflect.NewAt(t, p).Elem().Set(slice)
			}
		},
	}, err
}

func (d *deriver) pointerCoder(t reflect.Type) (coder, error) {
	element, err := d.derive(t.Elem(), role{})
	return coder{
		func(w *writer, p unsafe.Pointer) {
			target := *(*unsafe.Pointer)(p)
			if target == nil {
				w.buf = appendInt(w.buf, isNil)
				return
			}
			w.buf = appendInt(w.buf, 1)
			w.nest(t)
			element.encode(w, target)
			w.depth--
		},
		func(r *reader, p unsafe.Pointer) {
			if r.int() != isNil {
				target := reflect.New(t.Elem()).UnsafePointer()
				element.decode(r, target)
				*(*unsafe.Pointer)(p) = target
			}
		},
	}, err
}

// mapCoder sorts the entries by their encodings, so that equal maps give equal bytes.
func (d *deriver) mapCoder(t reflect.Type) (coder, error) {
	keys, err := d.derive(t.Key(), role{})
	if err != nil {
		return coder{}, err
	}
	values, err := d.derive(t.Elem(), role{})
	return coder{
		func(w *writer, p unsafe.Pointer) {
			m := reflect.NewAt(t, p).Elem()
			if m.IsNil() {
				w.buf = appendInt(w.buf, isNil)
				return
			}
			w.nest(t)
			key, value := reflect.New(t.Key()), reflect.New(t.Elem())
			unsorted, entries := &writer{depth: w.depth}, make([][]byte, 0, m.Len())
			for entry := m.MapRange(); entry.Next(); {
				key.Elem().SetIterKey(entry)
				value.Elem().SetIterValue(entry)
				start := len(unsorted.buf)
				keys.encode(unsorted, key.UnsafePointer())
				values.encode(unsorted, value.UnsafePointer())
				entries = append(entries, unsorted.buf[start:])
			}
			slices.SortFunc(entries, bytes.Compare)
			w.buf = appendInt(w.buf, int64(len(entries)))
			for _, entry := range entries {
				w.buf = append(w.buf, entry...)
			}
			w.depth--
		},
		func(r *reader, p unsafe.Pointer) {
			count := int(r.int())
			if count == isNil {
				return
			}
			m, key, value := reflect.MakeMapWithSize(t, min(count, len(r.data))), reflect.New(t.Key()), reflect.New(t.Elem())
			for range count {
				key.Elem().SetZero()
				value.Elem().SetZero()
				keys.decode(r, key.UnsafePointer())
				values.decode(r, value.UnsafePointer())
				m.SetMapIndex(key.Elem(), value.Elem())
			}
			reflect.NewAt(t, p).Elem().Set(m)
		},
	}, err
}
