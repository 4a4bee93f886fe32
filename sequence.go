package rackfold

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/plan"
	"github.com/rackfold/rackfold/internal/record/codec"
	"github.com/rackfold/rackfold/internal/record/format"
	"github.com/rackfold/rackfold/internal/task"
)

// Writable is the types that stand for Hadoop's in a SequenceFile: Text, BytesWritable, BooleanWritable,
// the numbers from ByteWritable to LongWritable and DoubleWritable, and NullWritable. An int is a LongWritable.
type Writable interface {
	string | []byte | bool | int8 | int16 | int32 | int64 | int | float32 | float64 | struct{}
}

// SequenceFile reads Hadoop's SequenceFiles, however they are compressed. Besides its own Writable, a
// string reads any as Hadoop prints it, []byte reads Text, int and int64 read any whole number, float64
// reads a FloatWritable, and struct{} passes any over. See [Plan.Lines] for path.
func SequenceFile[K, V Writable](p *Plan, path string) Data[K, V] {
	return source(p, plan.Input{Path: path}, format.Layout{Kind: format.Sequence}, func(t *taskRun, emit func(K, V)) func(*format.Input) {
		arena := new(codec.Arena)
		return func(in *format.Input) {
			records, err := in.Writables()
			if t.failAt("", err); err != nil || in.Sequence == nil {
				return
			}
			readKey, readValue := readerOf[K](records.Keys, arena), readerOf[V](records.Values, arena)
			if readKey == nil || readValue == nil {
				t.fail(task.FatalError{Err: fmt.Errorf("it has %s keys and %s values, which cannot be read as %s and %s", records.Keys, records.Values, reflect.TypeFor[K](), reflect.TypeFor[V]())})
				return
			}
			for offset, key, value, ok := records.Next(); ok && t.err == nil; offset, key, value, ok = records.Next() {
				t.offset = offset
				t.countInput()
				emit(readKey(key), readValue(value))
			}
			t.failAt("", records.Err())
		}
	})
}

func writableOf[T Writable]() writable.Type {
	return map[reflect.Kind]writable.Type{
		reflect.String: writable.Text, reflect.Slice: writable.Bytes, reflect.Bool: writable.Boolean, reflect.Struct: writable.Null,
		reflect.Int8: writable.Byte, reflect.Int16: writable.Short, reflect.Int32: writable.Int, reflect.Int64: writable.Long, reflect.Int: writable.Long,
		reflect.Float32: writable.Float, reflect.Float64: writable.Double,
	}[reflect.TypeFor[T]().Kind()]
}

// readerOf is nil if a T cannot hold every value of the stored type.
func readerOf[T Writable](stored writable.Type, arena *codec.Arena) func(payload []byte) T {
	own := writableOf[T]()
	whole := stored >= writable.Byte && stored <= writable.VLong
	if stored != own && own != writable.Text && own != writable.Null && (own != writable.Bytes || !stored.IsBytes()) &&
		(own != writable.Long || !whole) && (own != writable.Int || stored != writable.VInt) && (own != writable.Double || stored != writable.Float) {
		return nil
	}
	var text []byte
	return func(payload []byte) (val T) {
		switch target := any(&val).(type) {
		case *string:
			if stored != writable.Text {
				text = stored.AppendText(text[:0], payload)
				payload = text
			}
			*target = arena.String(payload)
		case *[]byte:
			*target = arena.Bytes(payload)
		case *bool:
			*target = payload[0] != 0
		case *int8:
			*target = int8(stored.Integer(payload))
		case *int16:
			*target = int16(stored.Integer(payload))
		case *int32:
			*target = int32(stored.Integer(payload))
		case *int64:
			*target = stored.Integer(payload)
		case *int:
			*target = int(stored.Integer(payload))
		case *float32:
			*target = float32(stored.Number(payload))
		case *float64:
			*target = stored.Number(payload)
		}
		return val
	}
}

// payloadOf lends a value's payload, which may lie in scratch.
func payloadOf[T Writable](scratch *[8]byte, val T) []byte {
	var bits uint64
	size := int(unsafe.Sizeof(val))
	switch v := any(val).(type) {
	case string:
		return unsafe.Slice(unsafe.StringData(v), len(v))
	case []byte:
		return v
	case bool:
		if v {
			bits = 1
		}
	case int8:
		bits = uint64(v)
	case int16:
		bits = uint64(v)
	case int32:
		bits = uint64(v)
	case int64:
		bits = uint64(v)
	case int:
		bits, size = uint64(v), 8
	case float32:
		bits = uint64(math.Float32bits(v))
	case float64:
		bits = math.Float64bits(v)
	}
	binary.BigEndian.PutUint64(scratch[:], bits)
	return scratch[8-size:]
}

// WriteSequenceFile writes parts that Hadoop reads. The settings that compress an output compress them
// inside, by record or by block. See [Data.WriteText] for dir.
func WriteSequenceFile[K, V Writable](d Data[K, V], dir string, options ...Option) {
	d.end(&sink{job: plan.Job{Output: dir, Body: task.Body{OwnParts: true}}}, dir, options, func(t *taskRun, records feed[K, V]) (written int64) {
		part, err := t.CreateSequencePart(writableOf[K](), writableOf[V]())
		if t.fail(err); err != nil {
			return 0
		}
		var scratch [2][8]byte
		records(t, func(key K, val V) {
			written++
			t.fail(part.Append(payloadOf(&scratch[0], key), payloadOf(&scratch[1], val)))
		})
		t.fail(part.Close())
		return written
	}).refuseOutsideCSV(d.plan)
}
