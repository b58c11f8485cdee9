// Package generate makes up tuples.
package generate

import (
	"hash/fnv"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

var CountSetting = component.Setting{Name: "count", Type: component.Integer, Help: "tuples for the whole component; without end if absent", Example: "1000"}

func FieldsSetting(required bool) component.Setting {
	return component.Setting{
		Name: "fields", Type: component.Map, Required: required,
		Help:    "each field's generator: sequence, uniform, zipf, choice, sentence or time",
		Example: "{id: sequence, user: {zipf: 1000}, price: {uniform: [1, 100]}}",
	}
}

// Spout describes the generate spout.
func Spout() component.Kind {
	return component.Kind{
		Name: "generate", Role: topology.Spout, Help: "makes up tuples: sequences, uniform and Zipf numbers, choices, sentences",
		Emits: "the fields", Takes: kit.SpoutSettings(FieldsSetting(true), CountSetting),
		Touches: component.Nothing, Plan: readGenerate,
	}
}

func readGenerate(r *component.Reader) component.Plan {
	g, base := ReadGeneration(r), kit.ReadSpout(r)
	if r.Has("fields") && len(g.fields) == 0 && !r.Failed() {
		r.Missing("fields", "it has nothing to emit")
	}
	return component.Plan{Fields: g.fields, UnknownFields: g.fields == nil, Ending: g.Ending(), Keeps: component.KeepsPosition, NewSpout: func() component.Spout {
		base.Plan = g.Plan
		return &base
	}}
}

// Generation is what generate and model spouts make up.
type Generation struct {
	// count is -1 for no end.
	count      int64
	fields     []string
	generators []Generator
}

func ReadGeneration(r *component.Reader) *Generation {
	g := &Generation{count: r.Int("count", 0, -1)}
	for i, e := range kit.NamedItems(r.Value("fields")) {
		at := e.Key
		if r.Value("fields").Type() != topology.MapType {
			at = strconv.Itoa(i)
		}
		if single, _ := e.Value.AsMap(); e.Key == "" && len(single) == 1 {
			e = single[0]
		} else if e.Key == "" && coerce.IsScalar(e.Value) {
			e = topology.Entry{Key: e.Value.String()}
		} else if e.Key == "" {
			r.Refuse("fields", []string{at}, "the field has no name")
			continue
		}
		g.fields, g.generators = append(g.fields, e.Key), append(g.generators, readGenerator(r, at, e))
	}
	return g
}

// Add makes up one more field, unless g has it.
func (g *Generation) Add(field string) {
	if !slices.Contains(g.fields, field) {
		g.fields = append(g.fields, field)
		g.generators = append(g.generators, MadeUp(field))
	}
}

// Ending says whether g has a count.
func (g *Generation) Ending() component.Ending {
	if g.count < 0 {
		return component.Endless
	}
	return component.Finite
}

func readGenerator(r *component.Reader, at string, e topology.Entry) Generator {
	if e.Value.IsNull() {
		return MadeUp(e.Key)
	}
	c, ok := kit.ParseCall(e.Value, func(name string) bool { return generators[name] != nil })
	if items, isList := e.Value.AsList(); isList {
		c, ok = kit.Call{Name: "choice", Args: items}, true
	}
	if !ok {
		names := []string{"sequence", "uniform", "zipf", "choice", "sentence", "time"}
		p := r.Refuse("fields", []string{at}, "%.40q is not a generator; there are: %s", c.Name, kit.ListOr(names, ""))
		if nearest, ok := near.Nearest(c.Name, names); ok && e.Value.String() == c.Name && at == e.Key {
			p.Suggest(nearest, r.Set("fields", topology.String(nearest), at))
		}
		return nil
	}
	g, err := generators[c.Name](&c)
	if err == nil {
		err = c.Leftover()
	}
	if err != nil {
		r.Refuse("fields", []string{at}, "%v", err)
	}
	return g
}

// Plan describes the input. Each row is drawn from its place alone, so that it
// is the same whichever task or host makes it.
func (g *Generation) Plan(ctx component.Context) kit.Supply {
	name := fnv.New64a()
	name.Write([]byte(ctx.Component().ID))
	seed := rand.NewPCG(ctx.Seed(), name.Sum64()).Uint64()
	return kit.InSequence(g.fields, kit.Piece{Name: "rows", Open: func(position int64) (kit.Source, error) {
		source := &generated{Generation: g, seed: seed}
		source.ordinal = position
		return source, nil
	}})
}

type generated struct {
	*Generation
	Draw
	seed uint64
}

func (g *generated) Next(s *kit.Spout, dst []topology.Value) error {
	if g.count >= 0 && g.ordinal >= g.count {
		return io.EOF
	}
	g.Ctx = s.Ctx
	g.Reseed(g.seed + uint64(g.ordinal))
	for i, generate := range g.generators {
		dst[i] = generate(&g.Draw)
	}
	g.ordinal++
	return nil
}

func (*generated) Close() error { return nil }
