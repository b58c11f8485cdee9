package kit

import (
	"slices"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// Graph finds components by id; of two with one id, the first counts.
type Graph map[string]*topology.Component

func NewGraph(t *topology.Topology) Graph {
	g := make(Graph, len(t.Spouts)+len(t.Bolts))
	for _, c := range t.Components() {
		if g[c.ID] == nil {
			g[c.ID] = c
		}
	}
	return g
}

func (g Graph) Input(in *topology.Input) component.Input {
	source := g[in.From]
	if source == nil {
		return component.Input{Input: in}
	}
	stream, declared := source.Output(in.Stream)
	return component.Input{Input: in, StreamFields: stream.Fields, Known: declared && !source.UnknownOutputs}
}

func (g Graph) Inputs(c *topology.Component) []component.Input {
	inputs := make([]component.Input, 0, len(c.Inputs))
	for i := range c.Inputs {
		in := &c.Inputs[i]
		repeated := slices.ContainsFunc(inputs, func(seen component.Input) bool { return seen.From == in.From && seen.Stream == in.Stream })
		if !IsSystem(in.Stream) && !repeated {
			inputs = append(inputs, g.Input(in))
		}
	}
	return inputs
}

// CommonFields returns the fields that every input has, and whether that is certain.
func CommonFields(inputs []component.Input) (fields []string, known bool) {
	if len(inputs) == 0 {
		return nil, false
	}
	fields, known = append([]string{}, inputs[0].StreamFields...), true
	for _, in := range inputs {
		known = known && in.Known
		fields = slices.DeleteFunc(fields, func(f string) bool { return !slices.Contains(in.StreamFields, f) })
	}
	return fields, known
}

// Union returns a followed by what is new in b, and changes neither.
func Union(a, b []string) []string {
	a = slices.Clip(a)
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(a, s)
		}
	}
	return a
}

func IsSystem(name string) bool {
	return strings.HasPrefix(name, "__") || name == topology.CheckpointStream
}

func ListOr(names []string, none string) string {
	if len(names) == 0 {
		return none
	}
	return strings.Join(names, ", ")
}

// PassedFields returns the fields of a bolt that passes on its input's.
func PassedFields(ctx component.Context) []string {
	fields, _ := CommonFields(InputsOf(ctx))
	if c := ctx.Component(); c.UnknownOutputs {
		for _, s := range c.Outputs {
			if s.ID != component.Rejected && s.ID != component.Late {
				fields = Union(fields, s.Fields)
			}
		}
	}
	return fields
}
