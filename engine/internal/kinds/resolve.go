package kinds

import (
	"slices"

	"stormtui/engine/topology"
)

// input is a subscription to data, with the fields that come on it.
type input struct {
	*topology.Input
	fields []string
	// known is false when the source or its stream is missing, or hides its fields.
	known bool
}

// graph finds components by id; of two with one id, the first counts.
type graph map[string]*topology.Component

func newGraph(t *topology.Topology) graph {
	g := make(graph, len(t.Spouts)+len(t.Bolts))
	for _, c := range t.Components() {
		if g[c.ID] == nil {
			g[c.ID] = c
		}
	}
	return g
}

func (g graph) input(in *topology.Input) input {
	source := g[in.From]
	if source == nil {
		return input{Input: in}
	}
	stream, declared := source.Output(in.Stream)
	return input{in, stream.Fields, declared && !source.UnknownOutputs}
}

func (g graph) inputs(c *topology.Component) []input {
	inputs := make([]input, 0, len(c.Inputs))
	for i := range c.Inputs {
		in := &c.Inputs[i]
		repeated := slices.ContainsFunc(inputs, func(seen input) bool { return seen.From == in.From && seen.Stream == in.Stream })
		if !isSystem(in.Stream) && !repeated {
			inputs = append(inputs, g.input(in))
		}
	}
	return inputs
}

// commonFields returns the fields that every input has, and whether that is certain.
func commonFields(inputs []input) (fields []string, known bool) {
	if len(inputs) == 0 {
		return nil, false
	}
	fields, known = append([]string{}, inputs[0].fields...), true
	for _, in := range inputs {
		known = known && in.known
		fields = slices.DeleteFunc(fields, func(f string) bool { return !slices.Contains(in.fields, f) })
	}
	return fields, known
}

// resolver fills in components, sources first.
type resolver struct {
	*Catalog
	dir   string
	graph graph
	nodes map[*topology.Component]*node
	// order has each component after its sources, loops apart.
	order []*node
	// defaultRead holds the components whose default stream has a subscriber.
	defaultRead map[string]bool
}

type node struct {
	component *topology.Component
	written   topology.Component
	role      topology.Role
	visited   bool
	done      bool
	// wants are the fields that its settings ask of its input.
	wants  []string
	passes bool
}

// Resolve returns a copy of t with each kind's outputs, own conf and
// graph-dependent defaults filled in. It reads file headers under dir and runs nothing.
func (c *Catalog) Resolve(t *topology.Topology, dir string) *topology.Topology {
	t = t.Clone()
	r := resolver{Catalog: c, dir: dir, graph: newGraph(t), nodes: map[*topology.Component]*node{}, defaultRead: map[string]bool{}}
	for role, comp := range t.Components() {
		r.nodes[comp] = &node{component: comp, written: *comp, role: role}
		for _, in := range comp.Inputs {
			if in.Stream == topology.DefaultStream {
				r.defaultRead[in.From] = true
			}
		}
	}
	for _, comp := range t.Components() {
		r.visit(r.nodes[comp])
	}
	// One that was reached from inside a loop may have had no source to go by.
	for progress := true; progress; {
		progress = false
		for _, n := range r.order {
			if !n.done {
				r.fill(n)
				progress = progress || n.done
			}
		}
	}
	for _, n := range slices.Backward(r.order) {
		r.imply(n)
	}
	return t
}

func (r *resolver) visit(n *node) {
	if n == nil || n.visited {
		return
	}
	n.visited = true
	for _, in := range n.component.Inputs {
		r.visit(r.nodes[r.graph[in.From]])
	}
	r.fill(n)
	r.order = append(r.order, n)
}

func (r *resolver) fill(n *node) {
	c := n.component
	*c = n.written
	k := r.find(c.Kind, n.role)
	if k == nil {
		c.UnknownOutputs, n.done = c.UnknownOutputs || len(c.Outputs) == 0 && !isSystem(c.Kind), true
		return
	}
	all := r.graph.inputs(c)
	count := len(all)
	ready := slices.DeleteFunc(all, func(in input) bool {
		source := r.nodes[r.graph[in.From]]
		return source != nil && !source.done
	})
	settings := &reader{kind: k, component: c, dir: r.dir, inputs: ready}
	b := k.read(settings)
	n.wants, n.passes, n.done = settings.wants, b.passes, !b.opaque || len(ready) == count
	if b.conf != nil {
		c.Conf = b.conf.Merge(c.Conf)
	}
	if b.with != nil {
		c.With = c.With.Merge(b.with)
	}
	r.declare(c, b)
}

// declare adds the kind's own streams to those of the file. Its default stream
// is left out where the file names others and nobody reads that one.
func (r *resolver) declare(c *topology.Component, b blueprint) {
	c.Outputs = slices.Clip(c.Outputs)
	for _, s := range b.streams {
		if _, declared := c.Output(s.ID); !declared {
			c.Outputs = append(c.Outputs, s)
		}
	}
	_, declared := c.Output(topology.DefaultStream)
	switch {
	case declared || len(c.Outputs) > 0 && !r.defaultRead[c.ID]:
	case b.opaque:
		c.UnknownOutputs = true
	case b.fields != nil:
		c.Outputs = slices.Insert(c.Outputs, 0, topology.Stream{ID: topology.DefaultStream, Fields: b.fields})
	}
}

// imply gives sources with unknown outputs the streams and fields that n asks of them.
func (r *resolver) imply(n *node) {
	wants := n.wants
	if n.passes {
		for _, s := range n.component.Outputs {
			wants = slices.Concat(wants, s.Fields)
		}
	}
	for _, in := range n.component.Inputs {
		source := r.graph[in.From]
		if source == nil || !source.UnknownOutputs || isSystem(in.Stream) {
			continue
		}
		i := slices.IndexFunc(source.Outputs, func(s topology.Stream) bool { return s.ID == in.Stream })
		if i < 0 {
			i = len(source.Outputs)
			source.Outputs = append(source.Outputs, topology.Stream{ID: in.Stream, Fields: []string{}, Direct: in.Grouping == topology.Direct})
		}
		source.Outputs[i].Fields = union(source.Outputs[i].Fields, slices.Concat(in.Fields, groupingWants(in), wants))
	}
}

// union returns a followed by what is new in b, and changes neither.
func union(a, b []string) []string {
	a = slices.Clip(a)
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(a, s)
		}
	}
	return a
}
