package topology

import (
	"math"
	"slices"
	"strconv"
	"unsafe"
)

// Type is the JSON type of a Value.
type Type uint8

// The types of a Value.
const (
	NullType Type = iota
	BoolType
	IntType
	FloatType
	StringType
	ListType
	MapType
	// BigIntType is an integer that does not fit an int64.
	BigIntType
)

func (t Type) String() string {
	return [...]string{"null", "boolean", "integer", "number", "string", "list", "map", "integer"}[t]
}

// Value is a field of a tuple, a setting or a conf value: anything JSON can
// hold. The zero Value is null. Values are immutable and two words wide, and
// making a scalar one allocates nothing. Compare them with Equal.
type Value struct {
	_ [0]func()
	// A scalar's p points into tags and n holds its bits. Otherwise p is the
	// first element, and n holds the Type above the length.
	p unsafe.Pointer
	n uint64
}

const (
	tagBool = iota
	tagInt
	tagLong
	tagFloat
	tagCount

	typeShift  = 56
	lengthMask = 1<<typeShift - 1
)

var (
	tags     [tagCount]byte
	tagTypes = [tagCount]Type{BoolType, IntType, IntType, FloatType}
)

func scalar(tag int, bits uint64) Value { return Value{p: unsafe.Pointer(&tags[tag]), n: bits} }

func sequence(t Type, first unsafe.Pointer, length int) Value {
	if length == 0 {
		first = nil // an empty slice may point anywhere, even at tags
	}
	return Value{p: first, n: uint64(t)<<typeShift | uint64(length)}
}

// Bool returns a boolean.
func Bool(b bool) Value {
	if b {
		return scalar(tagBool, 1)
	}
	return scalar(tagBool, 0)
}

// Int returns an integer. As in multilang, a fields grouping hashes it as a
// Java Integer when it fits one and as a Long otherwise.
func Int(n int64) Value { return scalar(tagInt, uint64(n)) }

// Long returns an integer that always hashes as a Java Long.
func Long(n int64) Value { return scalar(tagLong, uint64(n)) }

// Float returns a floating-point number.
func Float(f float64) Value { return scalar(tagFloat, math.Float64bits(f)) }

// String returns a string.
func String(s string) Value {
	return sequence(StringType, unsafe.Pointer(unsafe.StringData(s)), len(s))
}

// List returns a list. It keeps items, which must not change afterwards.
func List(items ...Value) Value {
	return sequence(ListType, unsafe.Pointer(unsafe.SliceData(items)), len(items))
}

// Strings returns a list of strings.
func Strings(items ...string) Value {
	list := make([]Value, len(items))
	for i, s := range items {
		list[i] = String(s)
	}
	return List(list...)
}

// Object returns a map. It keeps m, which must not change afterwards.
func Object(m Map) Value {
	return sequence(MapType, unsafe.Pointer(unsafe.SliceData(m)), len(m))
}

// Type returns the type of v.
func (v Value) Type() Type {
	if tag := uintptr(v.p) - uintptr(unsafe.Pointer(&tags)); tag < tagCount {
		return tagTypes[tag]
	}
	return Type(v.n >> typeShift)
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.p == nil && v.n == 0 }

// IsLong reports whether v is an integer that hashes as a Java Long.
func (v Value) IsLong() bool {
	n, ok := v.AsInt()
	return ok && (v.p == unsafe.Pointer(&tags[tagLong]) || n != int64(int32(n)))
}

// AsBool returns the boolean in v, and whether v is one.
func (v Value) AsBool() (b, ok bool) {
	ok = v.Type() == BoolType
	return ok && v.n == 1, ok
}

// AsInt returns the integer in v, and whether v is one that fits an int64.
func (v Value) AsInt() (int64, bool) {
	if v.Type() != IntType {
		return 0, false
	}
	return int64(v.n), true
}

// AsFloat returns the number in v, and whether v is an integer or a float.
func (v Value) AsFloat() (float64, bool) {
	switch v.Type() {
	case FloatType:
		return math.Float64frombits(v.n), true
	case IntType:
		return float64(int64(v.n)), true
	case BigIntType:
		f, _ := strconv.ParseFloat(v.digits(), 64) // past the range, an infinity
		return f, true
	default:
		return 0, false
	}
}

// AsString returns the string in v, and whether v is one.
func (v Value) AsString() (string, bool) {
	if v.Type() != StringType {
		return "", false
	}
	return unsafe.String((*byte)(v.p), v.n&lengthMask), true
}

// AsList returns the items of v, and whether v is a list. Do not change them.
func (v Value) AsList() ([]Value, bool) {
	if v.Type() != ListType {
		return nil, false
	}
	return unsafe.Slice((*Value)(v.p), v.n&lengthMask), true
}

// AsMap returns the entries of v, and whether v is a map. Do not change them.
func (v Value) AsMap() (Map, bool) {
	if v.Type() != MapType {
		return nil, false
	}
	return unsafe.Slice((*Entry)(v.p), v.n&lengthMask), true
}

// Equal reports whether v and w have the same type and content. The order of a
// map's keys does not matter.
func (v Value) Equal(w Value) bool {
	if v.Type() != w.Type() {
		return false
	}
	switch v.Type() {
	case StringType:
		a, _ := v.AsString()
		b, _ := w.AsString()
		return a == b
	case BigIntType:
		return v.digits() == w.digits()
	case ListType:
		a, _ := v.AsList()
		b, _ := w.AsList()
		return slices.EqualFunc(a, b, Value.Equal)
	case MapType:
		a, _ := v.AsMap()
		b, _ := w.AsMap()
		return a.Equal(b)
	default:
		return v.n == w.n
	}
}

// String returns a string as it is, and anything else as JSON.
func (v Value) String() string {
	if s, ok := v.AsString(); ok {
		return s
	}
	return string(v.AppendJSON(nil))
}
