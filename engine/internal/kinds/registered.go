package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

func (c *Catalog) register(registry *component.Registry) error {
	for _, name := range slices.Sorted(maps.Keys(registry.Kinds)) {
		k := registry.Kinds[name]
		if err := c.admit(name, false, k.NewSpout != nil || k.NewBolt != nil); err != nil {
			return err
		}
		if k.NewSpout != nil {
			c.kinds = append(c.kinds, goKind(name, topology.Spout, k))
		}
		if k.NewBolt != nil {
			c.kinds = append(c.kinds, goKind(name, topology.Bolt, k))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(registry.Hooks)) {
		newHook := registry.Hooks[name]
		if err := c.admit(name, true, newHook != nil); err != nil {
			return err
		}
		c.kinds = append(c.kinds, &kind{
			Kind:    catalog.Kind{Name: name, Help: "a hook of this program"},
			lenient: true,
			read:    func(*reader) blueprint { return blueprint{hook: newHook} },
		})
	}
	c.groupings = maps.Clone(registry.Groupings)
	for name, newGrouping := range c.groupings {
		if newGrouping == nil {
			return fmt.Errorf("cannot register grouping %q: it has no constructor", name)
		}
	}
	return nil
}

func (c *Catalog) admit(name string, hook, hasCode bool) error {
	switch {
	case name == "" || isSystem(name):
		return fmt.Errorf("cannot register kind %q: the name is reserved", name)
	case slices.ContainsFunc(c.kinds, func(k *kind) bool { return k.Name == name && (k.Role == "") == hook }):
		return fmt.Errorf("cannot register kind %q: a built-in kind has that name", name)
	case !hasCode:
		return fmt.Errorf("cannot register kind %q: it has no constructor", name)
	}
	return nil
}

func goKind(name string, role topology.Role, k component.Kind) *kind {
	described := catalog.Kind{
		Name: name, Role: role, Help: k.Help, Outputs: "as declared",
		Declared: len(k.Outputs) == 0, CanBeStateful: role == topology.Bolt,
	}
	var streams []string
	for _, s := range k.Outputs {
		streams = append(streams, s.ID+": "+strings.Join(s.Fields, ", "))
		described.Outputs = strings.Join(streams, "; ")
	}
	for _, e := range k.Settings {
		described.Settings = append(described.Settings, catalog.Setting{Name: e.Key, Type: typeOf(e.Value), Default: e.Value, Help: "its default is " + e.Value.String()})
	}
	return &kind{Kind: described, lenient: len(k.Settings) == 0, read: func(r *reader) blueprint {
		b := blueprint{streams: k.Outputs, conf: k.Conf, spout: k.NewSpout, bolt: k.NewBolt}
		for _, s := range described.Settings {
			b.with = append(b.with, topology.Entry{Key: s.Name, Value: r.typed(s)})
		}
		return b
	}}
}

// typeOf takes the type of a Go kind's setting from its default.
func typeOf(v topology.Value) catalog.Type {
	return [...]catalog.Type{
		topology.NullType: catalog.Anything, topology.BoolType: catalog.Boolean, topology.IntType: catalog.Integer,
		topology.FloatType: catalog.Number, topology.StringType: catalog.Text, topology.ListType: catalog.List,
		topology.MapType: catalog.Map,
	}[v.Type()]
}

// typed returns a setting in the type of its default, so that Go code need not
// be forgiving itself. A wrong value is reported and returned as it is.
func (r *reader) typed(s catalog.Setting) topology.Value {
	v := r.value(s.Name)
	typed, ok := v, true
	switch s.Type {
	case catalog.Boolean:
		var b bool
		b, ok = toBool(v)
		typed = topology.Bool(b)
	case catalog.Integer:
		var n int64
		n, ok = toInt(v)
		typed = topology.Int(n)
	case catalog.Number:
		var f float64
		f, ok = toFloat(v)
		typed = topology.Float(f)
	case catalog.Text:
		typed, ok = topology.String(v.String()), isScalar(v)
	case catalog.List:
		typed = topology.List(toList(v)...)
	case catalog.Map:
		_, ok = v.AsMap()
	default:
	}
	if !ok {
		r.invalid(s.Name, "of type "+string(s.Type))
		return v
	}
	return typed
}
