package topology

import (
	"encoding/binary"
	"math"
)

// The first byte of a packed value. Checkpoints hold these, so none may change.
const (
	packedNull = iota
	packedFalse
	packedTrue
	packedInt
	packedLong
	packedFloat
	packedString
	packedBigInt
	packedList
	packedMap
)

// AppendPacked appends v in a compact form that, unlike JSON, loses nothing: a
// Long, a NaN and bytes that are not UTF-8 come back as they were. Every later
// release can Unpack it, so it suits the entries of a State.
func (v Value) AppendPacked(dst []byte) []byte {
	switch v.Type() {
	case BoolType:
		return append(dst, packedFalse+byte(v.n))
	case IntType:
		if v.IsLong() {
			return binary.AppendVarint(append(dst, packedLong), int64(v.n))
		}
		return binary.AppendVarint(append(dst, packedInt), int64(v.n))
	case FloatType:
		return binary.LittleEndian.AppendUint64(append(dst, packedFloat), v.n)
	case StringType:
		return appendSized(append(dst, packedString), v.String())
	case BigIntType:
		return appendSized(append(dst, packedBigInt), v.digits())
	case ListType:
		items, _ := v.AsList()
		dst = binary.AppendUvarint(append(dst, packedList), uint64(len(items)))
		for _, item := range items {
			dst = item.AppendPacked(dst)
		}
		return dst
	case MapType:
		entries, _ := v.AsMap()
		dst = binary.AppendUvarint(append(dst, packedMap), uint64(len(entries)))
		for _, e := range entries {
			dst = e.Value.AppendPacked(appendSized(dst, e.Key))
		}
		return dst
	default:
		return append(dst, packedNull)
	}
}

func appendSized(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// Unpack returns the value that AppendPacked wrote at the start of data, and what
// follows it. Its strings are parts of data. ok is false if data is damaged.
func Unpack(data string) (v Value, rest string, ok bool) {
	u := unpacker{rest: data}
	v = u.value(0)
	return v, u.rest, !u.damaged
}

type unpacker struct {
	rest    string
	damaged bool
}

func (u *unpacker) take(n uint64) string {
	if n > uint64(len(u.rest)) {
		u.rest, u.damaged = "", true
		return ""
	}
	taken := u.rest[:n]
	u.rest = u.rest[n:]
	return taken
}

func (u *unpacker) uvarint() (n uint64) {
	for shift := 0; shift < 64 && u.rest != ""; shift += 7 {
		b := u.take(1)[0]
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	u.damaged = true
	return 0
}

func (u *unpacker) varint() int64 {
	n := u.uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

func (u *unpacker) value(depth int) Value {
	// A value from a Go component may be deeper than any from a file.
	const deepest = 10_000
	if u.rest == "" || depth > deepest {
		u.damaged = true
		return Value{}
	}
	switch tag := u.take(1)[0]; tag {
	case packedNull:
		return Value{}
	case packedFalse, packedTrue:
		return Bool(tag == packedTrue)
	case packedInt:
		return Int(u.varint())
	case packedLong:
		return Long(u.varint())
	case packedFloat:
		var bits [8]byte
		copy(bits[:], u.take(8))
		return Float(math.Float64frombits(binary.LittleEndian.Uint64(bits[:])))
	case packedString:
		return String(u.take(u.uvarint()))
	case packedBigInt:
		n, ok := ParseInt(u.take(u.uvarint()))
		u.damaged = u.damaged || !ok
		return n
	case packedList:
		var items []Value
		for n := u.uvarint(); n > 0 && !u.damaged; n-- {
			items = append(items, u.value(depth+1))
		}
		return List(items...)
	case packedMap:
		var entries Map
		for n := u.uvarint(); n > 0 && !u.damaged; n-- {
			key := u.take(u.uvarint())
			entries = append(entries, Entry{Key: key, Value: u.value(depth + 1)})
		}
		return Object(entries)
	}
	u.damaged = true
	return Value{}
}
