package kinds

import (
	"io"
	"math/rand/v2"
	"strconv"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

var countSetting = catalog.Setting{Name: "count", Type: catalog.Integer, Help: "tuples for the whole component; without end if absent", Example: "1000"}

func fieldsSetting(required bool) catalog.Setting {
	return catalog.Setting{
		Name: "fields", Type: catalog.Map, Required: required,
		Help:    "each field's generator: sequence, uniform, zipf, choice, sentence or time",
		Example: "{id: sequence, user: {zipf: 1000}, price: {uniform: [1, 100]}}",
	}
}

func generateKind() *kind {
	return &kind{read: readGenerate, Kind: catalog.Kind{
		Name: "generate", Role: topology.Spout, Help: "makes up tuples: sequences, uniform and Zipf numbers, choices, sentences",
		Outputs: "the fields", Settings: spoutSettings(fieldsSetting(true), countSetting),
	}}
}

func readGenerate(r *reader) blueprint {
	g, base := readGeneration(r), readSpout(r)
	if r.has("fields") && len(g.fields) == 0 && len(r.problems) == 0 {
		r.missing("fields", "it has nothing to emit")
	}
	return blueprint{fields: g.fields, opaque: g.fields == nil, spout: func() component.Spout {
		base.plan = g.plan
		return &base
	}}
}

// generation is what generate and model spouts make up.
type generation struct {
	// count is -1 for no end.
	count      int64
	fields     []string
	generators []generator
}

func readGeneration(r *reader) *generation {
	g := &generation{count: r.integer("count", 0, -1)}
	for i, e := range namedItems(r.value("fields")) {
		at := e.Key
		if r.value("fields").Type() != topology.MapType {
			at = strconv.Itoa(i)
		}
		if single, _ := e.Value.AsMap(); e.Key == "" && len(single) == 1 {
			e = single[0]
		} else if e.Key == "" && isScalar(e.Value) {
			e = topology.Entry{Key: e.Value.String()}
		} else if e.Key == "" {
			r.refuse("fields", []string{at}, "the field has no name")
			continue
		}
		g.fields, g.generators = append(g.fields, e.Key), append(g.generators, readGenerator(r, at, e))
	}
	return g
}

func readGenerator(r *reader, at string, e topology.Entry) generator {
	if e.Value.IsNull() {
		return madeUp(e.Key)
	}
	c, ok := parseCall(e.Value, func(name string) bool { return generators[name] != nil })
	if items, isList := e.Value.AsList(); isList {
		c, ok = call{name: "choice", args: items}, true
	}
	if !ok {
		names := []string{"sequence", "uniform", "zipf", "choice", "sentence", "time"}
		p := r.refuse("fields", []string{at}, "%.40q is not a generator; there are: %s", c.name, listOr(names, ""))
		if nearest, ok := near.Nearest(c.name, names); ok && e.Value.String() == c.name && at == e.Key {
			p.suggest(nearest, r.set("fields", topology.String(nearest), at))
		}
		return nil
	}
	g, err := generators[c.name](&c)
	if err == nil {
		err = c.leftover()
	}
	if err != nil {
		r.refuse("fields", []string{at}, "%v", err)
	}
	return g
}

func (g *generation) plan(ctx component.Context) supply {
	tasks := len(ctx.Tasks(ctx.Component().ID))
	return supply{fields: g.fields, readers: tasks, open: func() (source, error) {
		// The source outlives this Context, so it has a generator of its own.
		random := rand.New(rand.NewPCG(ctx.Rand().Uint64(), ctx.Rand().Uint64()))
		return &generated{generation: g, draw: draw{random: random, ordinal: int64(ctx.TaskIndex())}, stride: int64(tasks)}, nil
	}}
}

type generated struct {
	*generation
	draw
	stride int64
}

func (g *generated) next(s *spout, dst []topology.Value) error {
	if g.count >= 0 && g.ordinal >= g.count {
		return io.EOF
	}
	g.ctx = s.ctx
	for i, generate := range g.generators {
		dst[i] = generate(&g.draw)
	}
	g.ordinal += g.stride
	return nil
}

func (*generated) Close() error { return nil }
