package topology

import "slices"

// Entry is one key of a Map.
type Entry struct {
	Key   string
	Value Value
}

// Map is a conf or a kind's settings. It keeps its keys in order, since that
// order can name a stream's fields. Methods never change their receiver.
type Map []Entry

func (m Map) index(key string) int {
	return slices.IndexFunc(m, func(e Entry) bool { return e.Key == key })
}

// Lookup returns the value of key, and whether key is present.
func (m Map) Lookup(key string) (Value, bool) {
	if i := m.index(key); i >= 0 {
		return m[i].Value, true
	}
	return Value{}, false
}

// Get returns the value of key, or null.
func (m Map) Get(key string) Value {
	v, _ := m.Lookup(key)
	return v
}

// With returns m with key set to v.
func (m Map) With(key string, v Value) Map { return m.Merge(Map{{key, v}}) }

// Without returns m without key.
func (m Map) Without(key string) Map {
	return slices.DeleteFunc(slices.Clone(m), func(e Entry) bool { return e.Key == key })
}

// Merge returns m with over laid on top, key by key.
func (m Map) Merge(over Map) Map {
	out := slices.Grow(slices.Clone(m), len(over))
	if len(over) > 8 {
		return mergeIndexed(out, over)
	}
	for _, e := range over {
		if i := out.index(e.Key); i >= 0 {
			out[i] = e
		} else {
			out = append(out, e)
		}
	}
	return out
}

func mergeIndexed(out, over Map) Map {
	at := make(map[string]int, len(out)+len(over))
	for i, e := range out {
		at[e.Key] = i
	}
	for _, e := range over {
		if i, ok := at[e.Key]; ok {
			out[i] = e
			continue
		}
		at[e.Key] = len(out)
		out = append(out, e)
	}
	return out
}

// Equal reports whether m and other hold the same entries, in any order.
func (m Map) Equal(other Map) bool {
	if len(m) != len(other) {
		return false
	}
	for i, e := range m {
		v, ok := other[i].Value, true
		if other[i].Key != e.Key {
			v, ok = other.Lookup(e.Key)
		}
		if !ok || !v.Equal(e.Value) {
			return false
		}
	}
	return true
}
