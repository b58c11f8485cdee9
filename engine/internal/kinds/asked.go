package kinds

import (
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// withAskedFields returns a copy of written in which each kind that has
// Plan.AskedFields is told the fields that later bolts name, or nil if they name none:
//
//	orders (kafka, JSON) -> filter: amount > 100 -> count by city
//
// gives orders the setting fields: [amount, city].
func (r *resolver) withAskedFields(written, resolved *topology.Topology) *topology.Topology {
	var told *topology.Topology
	for i := range resolved.Spouts {
		n := r.nodes[&resolved.Spouts[i]]
		if n.askedFields == "" {
			continue
		}
		if asked := r.askedOf(n, map[*node]bool{}); len(asked) > 0 {
			if told == nil {
				told = written.Clone()
			}
			told.Spouts[i].With = told.Spouts[i].With.With(n.askedFields, topology.Strings(asked...))
		}
	}
	return told
}

// askedOf returns the fields that subscribers name and that source does not emit.
func (r *resolver) askedOf(source *node, seen map[*node]bool) (asked []string) {
	seen[source] = true
	for _, n := range r.order {
		for _, in := range n.component.Inputs {
			if in.From != source.component.ID || kit.IsSystem(in.Stream) || in.Stream == component.Rejected {
				continue
			}
			wants := slices.Concat(in.Fields, groupingWants(in), n.wantsOf(in))
			// Behind a join, nothing tells which side a field should come from.
			if n.passes && !seen[n] && (len(n.component.Inputs) == 1 || n.key == nil) {
				wants = append(wants, r.askedOf(n, seen)...)
			}
			stream, _ := source.component.Output(in.Stream)
			asked = kit.Union(asked, slices.DeleteFunc(wants, func(name string) bool {
				_, found := topology.Locate(stream.Fields, name)
				return found
			}))
		}
	}
	return asked
}

// wantsOf leaves out the keys that n reads only from its other inputs.
func (n *node) wantsOf(in topology.Input) []string {
	return slices.DeleteFunc(slices.Clone(n.wants), func(name string) bool {
		isKeyOf := func(other topology.Input) bool { return slices.Contains(n.key(other), name) }
		return n.key != nil && !isKeyOf(in) && slices.ContainsFunc(n.component.Inputs, isKeyOf)
	})
}
