package kinds

import (
	"fmt"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/topology"
)

func filterKind() *kind {
	return &kind{read: readFilter, aliases: map[string]string{"where": "expr", "expression": "expr"}, Kind: catalog.Kind{
		Name: "filter", Role: topology.Bolt, Help: "passes the tuples for which an expression is true", Outputs: "the input's fields",
		Settings: boltSettings(catalog.Setting{Name: "expr", Type: catalog.Expr, Required: true, Help: "the condition to pass", Example: "status >= 500"}),
	}}
}

func readFilter(r *reader) blueprint {
	f := filterBolt{bolt: readBolt(r), text: r.text("expr")}
	if f.text != "" {
		f.program = r.expression(f.text, true, r.at("expr"), r.inputs)
	}
	fields, known := commonFields(r.inputs)
	return blueprint{fields: fields, opaque: !known, passes: true, bolt: func() component.Bolt { return &f }}
}

type filterBolt struct {
	bolt
	text    string
	program *formula.Program
	runner  *formula.Runner
	fields  picker
}

func (f *filterBolt) Prepare(ctx component.Context, out *component.Collector) error {
	f.runner = f.program.Runner(ctx.Now)
	f.fields.names, _ = commonFields(inputsOf(ctx))
	if ctx.Component().UnknownOutputs {
		for _, s := range ctx.Component().Outputs {
			f.fields.names = union(f.fields.names, s.Fields)
		}
	}
	return f.prepare(ctx, out, f.fields.names)
}

func (f *filterBolt) Execute(t *component.Tuple) error {
	if !f.begin(t) {
		return nil
	}
	result, err := f.runner.Run(t.Source.Fields, t.Values)
	passes, isBool := result.AsBool()
	switch {
	case err != nil:
		return f.reject(t, fmt.Errorf("%s: %w", f.text, err))
	case !isBool:
		return f.reject(t, fmt.Errorf("%s gives %.40s, not true or false", f.text, result.AppendJSON(nil)))
	case passes:
		f.emit(t, f.fields.pick(t)...)
	}
	f.out.Ack(t)
	return nil
}
