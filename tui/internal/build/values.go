package build

import (
	"slices"
	"strconv"

	"stormtui/engine/document"
	"stormtui/engine/topology"
)

// Forms work on a part of the file as a tree of values: they change a copy, and
// the difference becomes the edits, so what was not touched stays as written.

// object returns the entries that hold something, as a map.
func object(entries ...topology.Entry) topology.Value {
	return topology.Object(slices.DeleteFunc(entries, func(e topology.Entry) bool {
		list, isList := e.Value.AsList()
		m, isMap := e.Value.AsMap()
		return e.Value.IsNull() || isList && len(list) == 0 || isMap && len(m) == 0 ||
			e.Value.Equal(topology.String("")) || e.Value.Equal(topology.Bool(false))
	}))
}

func entry(key string, v topology.Value) topology.Entry { return topology.Entry{Key: key, Value: v} }

func componentValue(c *topology.Component) topology.Value {
	inputs := make([]topology.Value, len(c.Inputs))
	for i, in := range c.Inputs {
		inputs[i] = inputValue(in)
	}
	var outputs topology.Map
	for _, s := range c.Outputs {
		outputs = append(outputs, entry(s.ID, streamValue(s)))
	}
	return object(
		entry("id", topology.String(c.ID)), entry("kind", topology.String(c.Kind)),
		entry("parallelism", topology.Int(int64(c.Parallelism))), entry("stateful", topology.Bool(c.Stateful)),
		entry("with", topology.Object(c.With)), entry("conf", topology.Object(c.Conf)), entry("outputs", topology.Object(outputs)),
		entry("ignore", topology.Strings(c.Ignore...)), entry("inputs", topology.List(inputs...)),
	)
}

func inputValue(in topology.Input) topology.Value {
	if in.Implied {
		in.Grouping = ""
	}
	return object(
		entry("from", topology.String(in.From)), entry("stream", topology.String(in.Stream)),
		entry("grouping", topology.String(string(in.Grouping))), entry("fields", topology.Strings(in.Fields...)),
		entry("expr", topology.String(in.Expr)), entry("name", topology.String(in.Name)),
		entry("class", topology.String(in.Class)), entry("with", topology.Object(in.With)),
	)
}

func streamValue(s topology.Stream) topology.Value {
	if s.Direct {
		return topology.Object(topology.Map{entry("fields", topology.Strings(s.Fields...)), entry("direct", topology.Bool(true))})
	}
	return topology.Strings(s.Fields...)
}

// keyOrder is the order in which a new component or input is written.
var keyOrder = []string{"id", "kind", "parallelism", "stateful", "from", "stream", "grouping", "fields", "expr", "name", "class", "with", "conf", "outputs", "ignore", "inputs"}

// brief tidies a new component or input: keys in their usual order, and none
// that says what the format implies.
func brief(v topology.Value) topology.Value {
	implied := topology.Map{
		entry("parallelism", topology.Int(1)), entry("stream", topology.String(topology.DefaultStream)),
	}
	m, _ := v.AsMap()
	var entries []topology.Entry
	for _, key := range keyOrder {
		value := m.Get(key)
		if list, ok := value.AsList(); ok && key == "inputs" {
			list = slices.Clone(list)
			for i := range list {
				list[i] = brief(list[i])
			}
			value = topology.List(list...)
		}
		if !value.Equal(implied.Get(key)) {
			entries = append(entries, entry(key, value))
		}
	}
	return object(entries...)
}

// lookup returns the value at path, or null.
func lookup(v topology.Value, path document.Path) topology.Value {
	for _, key := range path {
		list, _ := v.AsList()
		m, _ := v.AsMap()
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(list) {
			v = list[i]
		} else {
			v = m.Get(key)
		}
	}
	return v
}

// replace returns v with the value at path set, or with null removed, along
// with any map that this leaves empty.
func replace(v topology.Value, path document.Path, to topology.Value) topology.Value {
	if len(path) == 0 {
		return to
	}
	if list, ok := v.AsList(); ok {
		i, err := strconv.Atoi(path[0])
		if err != nil || i < 0 || i >= len(list) {
			return v
		}
		list = slices.Clone(list)
		list[i] = replace(list[i], path[1:], to)
		if list[i].IsNull() {
			list = slices.Delete(list, i, i+1)
		}
		return topology.List(list...)
	}
	m, _ := v.AsMap()
	if inner := replace(m.Get(path[0]), path[1:], to); !inner.IsNull() {
		return topology.Object(m.With(path[0], inner))
	}
	m = m.Without(path[0])
	if len(m) == 0 {
		return topology.Value{}
	}
	return topology.Object(m)
}

// difference returns the smallest edits that turn old, at path, into now.
func difference(path document.Path, old, now topology.Value) []document.Edit {
	oldMap, wasMap := old.AsMap()
	nowMap, isMap := now.AsMap()
	oldList, wasList := old.AsList()
	nowList, isList := now.AsList()
	var edits []document.Edit
	switch {
	case old.Equal(now):
	case now.IsNull():
		edits = append(edits, document.Delete(path))
	case wasMap && isMap:
		for _, e := range nowMap {
			if _, had := oldMap.Lookup(e.Key); !had {
				edits = append(edits, document.Set(path.Key(e.Key), e.Value))
				continue
			}
			edits = append(edits, difference(path.Key(e.Key), oldMap.Get(e.Key), e.Value)...)
		}
		for _, e := range oldMap {
			if _, kept := nowMap.Lookup(e.Key); !kept {
				edits = append(edits, document.Delete(path.Key(e.Key)))
			}
		}
	case wasList && isList && len(oldList) == len(nowList) && oldList[0].Type() == topology.MapType:
		for i := range nowList {
			edits = append(edits, difference(path.Index(i), oldList[i], nowList[i])...)
		}
	default:
		edits = append(edits, document.Set(path, now))
	}
	return edits
}
