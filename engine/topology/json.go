package topology

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"
)

// AppendJSON appends v as JSON. A float always has a point or an exponent, so
// it reads back as a float; NaN and the infinities become null.
func (v Value) AppendJSON(dst []byte) []byte {
	switch v.Type() {
	case BoolType:
		return strconv.AppendBool(dst, v.n == 1)
	case IntType:
		return strconv.AppendInt(dst, int64(v.n), 10)
	case BigIntType:
		return append(dst, v.digits()...)
	case FloatType:
		return appendFloat(dst, math.Float64frombits(v.n))
	case StringType:
		s, _ := v.AsString()
		return appendString(dst, s)
	case ListType:
		items, _ := v.AsList()
		dst = append(dst, '[')
		for i, item := range items {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = item.AppendJSON(dst)
		}
		return append(dst, ']')
	case MapType:
		entries, _ := v.AsMap()
		dst = append(dst, '{')
		for i, e := range entries {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = e.Value.AppendJSON(append(appendString(dst, e.Key), ':'))
		}
		return append(dst, '}')
	default:
		return append(dst, "null"...)
	}
}

func appendFloat(dst []byte, f float64) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(dst, "null"...)
	}
	if abs := math.Abs(f); abs != 0 && (abs < 1e-6 || abs >= 1e21) {
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// appendString also escapes DEL and the C1 controls, which terminals act on.
func appendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	plain := 0
	for plain < len(s) && s[plain]-' ' < 0x7f-' ' && s[plain] != '"' && s[plain] != '\\' {
		plain++
	}
	dst = append(append(dst, '"'), s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case r < 0x20 || (r >= 0x7f && r < 0xa0):
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// UnmarshalJSON implements json.Unmarshaler. It keeps the order of keys, and
// integers as integers.
func (v *Value) UnmarshalJSON(data []byte) error {
	if !json.Valid(data) {
		return json.Unmarshal(data, new(json.RawMessage))
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	read, err := decodeValue(dec)
	if err == nil {
		*v = read
	}
	return err
}

func decodeValue(dec *json.Decoder) (Value, error) {
	token, err := dec.Token()
	if err != nil {
		return Value{}, err
	}
	switch t := token.(type) {
	case bool:
		return Bool(t), nil
	case string:
		return String(t), nil
	case json.Number:
		if n, ok := ParseInt(t.String()); ok {
			return n, nil
		}
		f, err := t.Float64()
		return Float(f), err
	case json.Delim:
		return decodeNested(dec, t == '{')
	default:
		return Value{}, nil
	}
}

func decodeNested(dec *json.Decoder, keyed bool) (Value, error) {
	var items []Value
	for dec.More() {
		item, err := decodeValue(dec)
		if err != nil {
			return Value{}, err
		}
		items = append(items, item)
	}
	if _, err := dec.Token(); err != nil || !keyed {
		return List(items...), err
	}
	entries := make(Map, len(items)/2)
	for i := range entries {
		entries[i] = Entry{items[2*i].String(), items[2*i+1]}
	}
	return Object(Map(nil).Merge(entries)), nil // a repeated key: the last wins
}

// MarshalJSON implements json.Marshaler.
func (m Map) MarshalJSON() ([]byte, error) { return Object(m).AppendJSON(nil), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (m *Map) UnmarshalJSON(data []byte) error {
	var v Value
	if err := v.UnmarshalJSON(data); err != nil {
		return err
	}
	entries, ok := v.AsMap()
	if !ok && !v.IsNull() {
		return fmt.Errorf("want a map, got a %s", v.Type())
	}
	*m = entries
	return nil
}
