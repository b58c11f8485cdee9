package kinds

import (
	"fmt"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/topology"
)

func mapKind() *kind {
	return &kind{read: readMap, Kind: catalog.Kind{
		Name: "map", Role: topology.Bolt, Help: "works out new fields with expressions", Outputs: "the named fields",
		Settings: boltSettings(catalog.Setting{
			Name: "fields", Type: catalog.Map, Required: true, Help: "each field's expression", Example: "{word: lower(word), size: len(word)}",
		}),
	}}
}

func readMap(r *reader) blueprint {
	m := mapBolt{bolt: readBolt(r)}
	entries, _ := r.value("fields").AsMap()
	if len(entries) == 0 && r.has("fields") {
		r.invalid("fields", "a map from each field's name to its expression")
	}
	for _, e := range entries {
		text := e.Value.String()
		if e.Value.IsNull() {
			text = e.Key // {word} keeps the field as it is
		}
		m.fields = append(m.fields, e.Key)
		m.programs = append(m.programs, r.expression(text, false, r.at("fields", e.Key), r.inputs))
	}
	return blueprint{fields: m.fields, opaque: m.fields == nil, bolt: func() component.Bolt { return &m }}
}

type mapBolt struct {
	bolt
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
	return m.prepare(ctx, out, m.fields)
}

func (m *mapBolt) Execute(t *component.Tuple) (err error) {
	if !m.begin(t) {
		return nil
	}
	for i, runner := range m.runners {
		if m.row[i], err = runner.Run(t.Source.Fields, t.Values); err != nil {
			return m.reject(t, fmt.Errorf("%s: %w", m.fields[i], err))
		}
	}
	m.emit(t, m.row...)
	m.out.Ack(t)
	return nil
}
