package topofile

import (
	"stormtui/engine/topology"
)

// Marshal returns t as a YAML topology file.
func Marshal(t *topology.Topology) []byte { return layout.Marshal(writer{}.topology(t)) }

// MarshalJSON returns t as a JSON topology file on one line. Scripts read it, so
// it spells out kind, parallelism, stream and grouping where they are the default.
func MarshalJSON(t *topology.Topology) []byte {
	return append(topology.Object(writer{defaults: true}.topology(t)).AppendJSON(nil), '\n')
}

type writer struct{ defaults bool }

// usual returns the value that is left out, for a key with that default.
func (w writer) usual(value string) string {
	if w.defaults {
		return ""
	}
	return value
}

// fields builds a map without the keys that hold their default.
type fields topology.Map

func (f *fields) put(key string, v topology.Value) {
	*f = append(*f, topology.Entry{Key: key, Value: v})
}

func (f *fields) text(key, s, usual string) {
	if s != usual {
		f.put(key, topology.String(s))
	}
}

func (f *fields) texts(key string, list []string) {
	if len(list) > 0 {
		f.put(key, topology.Strings(list...))
	}
}

func (f *fields) object(key string, m topology.Map) {
	if len(m) > 0 {
		f.put(key, topology.Object(m))
	}
}

func putList[T any](f *fields, key string, list []T, convert func(T) fields) {
	items := make([]topology.Value, len(list))
	for i, item := range list {
		items[i] = topology.Object(topology.Map(convert(item)))
	}
	if len(items) > 0 {
		f.put(key, topology.List(items...))
	}
}

func (w writer) topology(t *topology.Topology) topology.Map {
	var f fields
	f.put("name", topology.String(t.Name))
	f.text("rules", t.Rules, "")
	f.text("delivery", string(t.Delivery), "")
	f.object("conf", t.Conf)
	f.texts("conf_files", t.ConfFiles)
	f.text("resources", t.Resources, "")
	f.texts("ignore", t.Ignore)
	putList(&f, "helpers", t.Helpers, func(m topology.Map) fields { return fields(m) })
	putList(&f, "spouts", t.Spouts, w.component)
	putList(&f, "bolts", t.Bolts, w.component)
	putList(&f, "state_spouts", t.StateSpouts, w.component)
	putList(&f, "hooks", t.Hooks, func(h topology.Hook) (f fields) {
		f.put("kind", topology.String(h.Kind))
		f.object("with", h.With)
		return f
	})
	return topology.Map(f)
}

func (w writer) component(c topology.Component) (f fields) {
	f.put("id", topology.String(c.ID))
	if c.Kind != "" {
		f.text("kind", c.Kind, w.usual(defaultKind))
	}
	if c.Parallelism != 1 || w.defaults {
		f.put("parallelism", topology.Int(int64(c.Parallelism)))
	}
	if c.Stateful {
		f.put("stateful", topology.Bool(true))
	}
	f.object("with", c.With)
	f.object("conf", c.Conf)
	// A java component says "none" with an empty map, and "unknown" with no key.
	if !c.UnknownOutputs && (len(c.Outputs) > 0 || c.Kind == javaKind) {
		f.put("outputs", outputsValue(c.Outputs))
	}
	f.texts("ignore", c.Ignore)
	putList(&f, "inputs", c.Inputs, func(in topology.Input) fields { return w.input(c, in) })
	return f
}

func outputsValue(streams []topology.Stream) topology.Value {
	var f fields
	for _, s := range streams {
		v := topology.Strings(s.Fields...)
		if s.Direct {
			v = topology.Object(topology.Map{{Key: "fields", Value: v}, {Key: "direct", Value: topology.Bool(true)}})
		}
		f.put(s.ID, v)
	}
	return topology.Object(topology.Map(f))
}

func (w writer) input(c topology.Component, in topology.Input) (f fields) {
	f.put("from", topology.String(in.From))
	f.text("stream", in.Stream, w.usual(topology.DefaultStream))
	switch {
	case in.Implied || in.Grouping == "":
	case mayHaveKey(c.Kind):
		f.put("grouping", topology.String(string(in.Grouping)))
	default:
		f.text("grouping", string(in.Grouping), w.usual(string(topology.Shuffle)))
	}
	f.texts("fields", in.Fields)
	f.text("expr", in.Expr, "")
	f.text("name", in.Name, "")
	f.text("class", in.Class, "")
	f.object("with", in.With)
	return f
}
