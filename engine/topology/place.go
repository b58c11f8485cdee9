package topology

import (
	"slices"
	"strconv"
	"strings"
)

// Place is where a name leads in a stream's tuples: to a field, or inside one.
type Place struct {
	// Field is the field's position, or -1 if the stream has none for the name.
	Field int
	// Inside is the rest of a dotted name, and empty for the whole field.
	Inside string
}

// Locate finds name among a stream's fields. A field of that very name wins;
// otherwise user.address.city is looked for inside user.address, then inside user.
func Locate(fields []string, name string) (Place, bool) {
	for end := len(name); end >= 0; end = strings.LastIndexByte(name[:end], '.') {
		if i := slices.Index(fields, name[:end]); i >= 0 && end != len(name)-1 {
			return Place{Field: i, Inside: name[min(end+1, len(name)):]}, true
		}
	}
	return Place{Field: -1}, false
}

// In returns what a tuple has at p, and whether it has anything there, be it null.
func (p Place) In(values []Value) (Value, bool) {
	switch {
	case p.Field < 0:
		return Value{}, false
	case p.Inside == "":
		return values[p.Field], true
	}
	return values[p.Field].Reach(p.Inside)
}

// Reach follows a dotted path, such as items.0.price, through maps and lists,
// and reports whether it leads anywhere. A key may have dots of its own.
func (v Value) Reach(path string) (Value, bool) {
	for end := len(path); end >= 0; end = strings.LastIndexByte(path[:end], '.') {
		inner, ok := v.member(path[:end])
		switch {
		case !ok:
		case end == len(path):
			return inner, true
		default:
			return inner.Reach(path[end+1:])
		}
	}
	return Value{}, false
}

func (v Value) member(name string) (Value, bool) {
	items, isList := v.AsList()
	if !isList {
		entries, _ := v.AsMap()
		return entries.Lookup(name)
	}
	i, err := strconv.Atoi(name)
	if err != nil || i < 0 || i >= len(items) {
		return Value{}, false
	}
	return items[i], true
}
