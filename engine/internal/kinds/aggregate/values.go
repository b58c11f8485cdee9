package aggregate

import (
	"cmp"
	"fmt"
	"strings"

	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// compareKeys is a total order: numbers by size, and after them the rest as text.
func compareKeys(a, b topology.Value) int {
	if order := number.Compare(a, b); order != 0 {
		return order
	}
	return cmp.Compare(a.Type(), b.Type())
}

// compare is compareKeys, but puts 10:00:00Z before 10:00:00.5Z.
func compare(a, b topology.Value) int {
	if order := number.Compare(withoutZ(a), withoutZ(b)); order != 0 {
		return order
	}
	return compareKeys(a, b)
}

func withoutZ(v topology.Value) topology.Value {
	const date = len("2006-01-02")
	if s, _ := v.AsString(); len(s) > date && s[date] == 'T' {
		return topology.String(strings.TrimSuffix(s, "Z"))
	}
	return v
}

// comparePacked compares two packed rows, up to their first width values.
func comparePacked(a, b string, width int) int {
	for ; width > 0 && a != "" && b != ""; width-- {
		var v, w topology.Value
		v, a, _ = topology.Unpack(a)
		w, b, _ = topology.Unpack(b)
		if order := compareKeys(v, w); order != 0 {
			return order
		}
	}
	return 0
}

// appendPacked appends a row. Packed, it is small, and keeps no chunk of the input alive.
func appendPacked(dst []byte, row []topology.Value) []byte {
	for _, v := range row {
		dst = v.AppendPacked(dst)
	}
	return dst
}

// appendUnpacked undoes appendPacked.
func appendUnpacked(row []topology.Value, packed string) []topology.Value {
	for {
		v, rest, ok := topology.Unpack(packed)
		if !ok {
			return row
		}
		row, packed = append(row, v), rest
	}
}

func unpackFirst(packed string) topology.Value {
	v, _, _ := topology.Unpack(packed)
	return v
}

// toNumber returns a value to be added up: null if it is blank, and 1 or 0 for true or false.
func toNumber(name string, v topology.Value) (topology.Value, error) {
	if n, ok := number.Of(v); ok {
		return n, nil
	}
	switch truth, isBool := v.AsBool(); {
	case truth:
		return topology.Int(1), nil
	case isBool:
		return topology.Int(0), nil
	case coerce.IsBlank(v):
		return topology.Value{}, nil
	}
	return v, fmt.Errorf("%s is %.40s, which is not a number", name, topology.Mask(name, v).AppendJSON(nil))
}

// weigh returns the bytes that v points to.
func weigh(v topology.Value) (bytes int64) {
	switch v.Type() {
	case topology.StringType, topology.BigIntType:
		return int64(len(v.String()))
	case topology.ListType:
		items, _ := v.AsList()
		for _, item := range items {
			bytes += weigh(item)
		}
		return bytes + bytesOf(items)
	case topology.MapType:
		entries, _ := v.AsMap()
		for _, e := range entries {
			bytes += int64(len(e.Key)) + weigh(e.Value)
		}
		return bytes + bytesOf(entries)
	default:
		return 0
	}
}
