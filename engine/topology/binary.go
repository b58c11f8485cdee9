package topology

import (
	"encoding/binary"
	"errors"
)

// The first byte of a Value's binary form. Checkpoints hold these, so they never change.
const (
	binaryNull byte = iota
	binaryBool
	binaryInt
	binaryLong
	binaryFloat
	binaryString
	binaryList
	binaryMap
	binaryBigInt
)

var errBinary = errors.New("damaged value")

// AppendBinary appends a form of v that keeps all that JSON would lose, such as
// whether it hashes as a Long. It never fails.
func (v Value) AppendBinary(dst []byte) ([]byte, error) { return v.appendBinary(dst), nil }

func (v Value) appendBinary(dst []byte) []byte {
	switch v.Type() {
	case BoolType:
		return append(dst, binaryBool, byte(v.n))
	case IntType:
		if v.IsLong() {
			return binary.AppendVarint(append(dst, binaryLong), int64(v.n))
		}
		return binary.AppendVarint(append(dst, binaryInt), int64(v.n))
	case FloatType:
		return binary.BigEndian.AppendUint64(append(dst, binaryFloat), v.n)
	case StringType:
		return appendSized(append(dst, binaryString), v.String())
	case BigIntType:
		return appendSized(append(dst, binaryBigInt), v.digits())
	case ListType:
		items, _ := v.AsList()
		dst = binary.AppendUvarint(append(dst, binaryList), uint64(len(items)))
		for _, item := range items {
			dst = item.appendBinary(dst)
		}
		return dst
	case MapType:
		entries, _ := v.AsMap()
		dst = binary.AppendUvarint(append(dst, binaryMap), uint64(len(entries)))
		for _, e := range entries {
			dst = e.Value.appendBinary(appendSized(dst, e.Key))
		}
		return dst
	default:
		return append(dst, binaryNull)
	}
}

func appendSized(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// MarshalBinary returns what AppendBinary appends.
func (v Value) MarshalBinary() ([]byte, error) { return v.AppendBinary(nil) }

// UnmarshalBinary reads what MarshalBinary returns.
func (v *Value) UnmarshalBinary(data []byte) (err error) {
	*v, data, err = CutBinary(data)
	if err == nil && len(data) > 0 {
		return errBinary
	}
	return err
}

// CutBinary reads the Value that data starts with, and returns what follows it.
func CutBinary(data []byte) (v Value, rest []byte, err error) {
	r := binaryReader{data: data}
	v = r.value(0)
	if r.damaged {
		return Value{}, nil, errBinary
	}
	return v, r.data, nil
}

type binaryReader struct {
	data    []byte
	damaged bool
}

// deepest keeps damaged data from exhausting the stack.
const deepest = 10_000

func (r *binaryReader) take(n int) []byte {
	if n > len(r.data) {
		r.damaged = true
		return make([]byte, n)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

// length reads a count of things that take a byte or more each.
func (r *binaryReader) length() int {
	n, size := binary.Uvarint(r.data)
	if r.damaged || size <= 0 || n > uint64(len(r.data)-size) {
		r.damaged = true
		return 0
	}
	r.data = r.data[size:]
	return int(n)
}

func (r *binaryReader) text() string { return string(r.take(r.length())) }

func (r *binaryReader) integer() int64 {
	n, size := binary.Varint(r.data)
	r.damaged = r.damaged || size <= 0
	r.data = r.data[max(size, 0):]
	return n
}

func (r *binaryReader) value(depth int) Value {
	r.damaged = r.damaged || depth > deepest
	switch r.take(1)[0] {
	case binaryNull:
	case binaryBool:
		return Bool(r.take(1)[0] != 0)
	case binaryInt:
		return Int(r.integer())
	case binaryLong:
		return Long(r.integer())
	case binaryFloat:
		return scalar(tagFloat, binary.BigEndian.Uint64(r.take(8)))
	case binaryString:
		return String(r.text())
	case binaryBigInt:
		v, ok := ParseInt(r.text())
		r.damaged = r.damaged || !ok
		return v
	case binaryList:
		items := make([]Value, r.length())
		for i := range items {
			items[i] = r.value(depth + 1)
		}
		return List(items...)
	case binaryMap:
		entries := make(Map, r.length())
		for i := range entries {
			entries[i].Key = r.text()
			entries[i].Value = r.value(depth + 1)
		}
		return Object(entries)
	default:
		r.damaged = true
	}
	return Value{}
}
