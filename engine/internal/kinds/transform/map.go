package transform

import (
	"fmt"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// Map describes the map bolt.
func Map() component.Kind {
	return component.Kind{
		Name: "map", Role: topology.Bolt, Help: "works out new fields with expressions", Emits: "the named fields",
		Takes: kit.BoltSettings(component.Setting{
			Name: "fields", Type: component.Map, Required: true, Help: "each field's expression", Example: "{word: lower(word), size: len(word)}",
		}),
		Touches: component.Nothing, Plan: readMap,
	}
}

func readMap(r *component.Reader) component.Plan {
	m := mapBolt{Bolt: kit.ReadBolt(r)}
	entries, _ := r.Value("fields").AsMap()
	if len(entries) == 0 && r.Has("fields") {
		r.Invalid("fields", "a map from each field's name to its expression")
	}
	for _, e := range entries {
		text := e.Value.String()
		if e.Value.IsNull() {
			text = e.Key // {word} keeps the field as it is
		}
		m.fields = append(m.fields, e.Key)
		m.programs = append(m.programs, kit.Expression(r, text, false, r.At("fields", e.Key), r.Inputs))
	}
	return component.Plan{Fields: m.fields, UnknownFields: m.fields == nil, NewBolt: func() component.Bolt { return &m }}
}

type mapBolt struct {
	kit.Bolt
	fields   []string
	programs []*formula.Program
	runners  []*formula.Runner
	row      []topology.Value
}

func (m *mapBolt) Prepare(ctx component.Context, out *component.Collector) error {
	m.row = make([]topology.Value, len(m.fields))
	for _, p := range m.programs {
		m.runners = append(m.runners, p.Runner(ctx.Now))
	}
	return m.Init(ctx, out, m.fields)
}

func (m *mapBolt) Execute(t *component.Tuple) (err error) {
	if !m.Begin(t) {
		return nil
	}
	for i, runner := range m.runners {
		if m.row[i], err = runner.Run(t.Source.Fields, t.Values); err != nil {
			return m.Reject(t, fmt.Errorf("%s: %w", m.fields[i], err))
		}
	}
	m.Emit(t, m.row...)
	m.Out.Ack(t)
	return nil
}
