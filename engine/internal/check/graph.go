package check

import (
	"slices"
	"strconv"

	"stormtui/engine/component"
	"stormtui/engine/document"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// node is a resolved component and what the checks have learnt of it.
type node struct {
	*topology.Component
	written *topology.Component
	role    topology.Role
	plan    component.Plan
	// index is its place in its section of the file.
	index int
	size  rules.Size
	// sharesID is set when another component has its id.
	sharesID bool

	// inputs are those in force. readers are all that name it, in force or not.
	inputs, readers []edge
	// read holds the streams that have a subscriber, or were meant to.
	read map[string]bool
	// readsOutside is set when an input leads out of the graph, to nothing or to the system.
	readsOutside bool
}

// edge is an input of to. from is nil if it names no component of the file.
type edge struct {
	*topology.Input
	from, to *node
	index    int
}

func (n *node) name() string { return plain(n.ID) }

func (n *node) path(keys ...string) document.Path {
	return document.Section(n.role).Key(append([]string{strconv.Itoa(n.index)}, keys...)...)
}

func (e edge) path(keys ...string) document.Path {
	return e.to.path("inputs").Index(e.index).Key(keys...)
}

// written is e as the file has it, before a bolt's key became its grouping.
func (e edge) written() topology.Input { return e.to.written.Inputs[e.index] }

func (n *node) declares(stream string) bool {
	_, ok := n.written.Output(stream)
	return ok
}

// isPlainModel reports whether n emits whatever it declares, and stands for no class that might not.
func (n *node) isPlainModel() bool { return n.plan.Model && n.plan.Storm.As != component.JavaClass }

func (n *node) markRead(stream string) {
	if n.read == nil {
		n.read = map[string]bool{}
	}
	n.read[stream] = true
}

func (n *node) markAllRead() {
	for _, s := range n.Outputs {
		n.markRead(s.ID)
	}
}

type graph struct {
	nodes []*node
	// byID holds the first component with each id.
	byID                    map[string]*node
	spouts, bolts, stateful []*node
	// system is the system topology by id, made when an input first names part of it.
	system map[string]*topology.Component
}

func newGraph(written, resolved *topology.Topology, sizer *rules.Sizer) graph {
	var originals []*topology.Component
	for _, c := range written.Components() {
		originals = append(originals, c)
	}
	g := graph{byID: make(map[string]*node, len(originals))}
	nodes := make([]node, len(originals))
	counts := map[topology.Role]int{}
	for role, c := range resolved.Components() {
		n := &nodes[len(g.nodes)]
		*n = node{Component: c, written: originals[len(g.nodes)], role: role, index: counts[role], size: sizer.Size(role, c)}
		counts[role]++
		g.add(n)
	}
	for _, n := range g.nodes {
		for i := range n.Inputs {
			if from := g.byID[n.Inputs[i].From]; from != nil {
				from.readers = append(from.readers, edge{&n.Inputs[i], from, n, i})
				from.markRead(n.Inputs[i].Stream)
			}
		}
	}
	return g
}

func (g *graph) add(n *node) {
	g.nodes = append(g.nodes, n)
	if first := g.byID[n.ID]; first != nil {
		first.sharesID, n.sharesID = true, true
	} else {
		g.byID[n.ID] = n
	}
	if n.role != topology.Bolt {
		g.spouts = append(g.spouts, n)
		return
	}
	g.bolts = append(g.bolts, n)
	if n.Stateful {
		g.stateful = append(g.stateful, n)
	}
}

func (g *graph) named(id string) []*node {
	if n := g.byID[id]; n != nil {
		return []*node{n}
	}
	return nil
}

// flood returns the bolts downstream of starts that are not yet in seen, and adds them.
func flood(seen map[*node]bool, starts ...*node) []*node {
	queue := slices.Clone(starts)
	for _, n := range starts {
		seen[n] = true
	}
	for i := 0; i < len(queue); i++ {
		for _, e := range queue[i].readers {
			if !seen[e.to] {
				seen[e.to] = true
				queue = append(queue, e.to)
			}
		}
	}
	return queue[len(starts):]
}

// groups returns the strongly connected sets of bolts, upstream first, each in
// the order of the file. It is Tarjan's algorithm, run against the edges.
func (g *graph) groups() [][]*node {
	var groups [][]*node
	var stack []*node
	const done = -1
	depth := make([]int, len(g.bolts)) // place on the stack, from 1
	var visit func(n *node) int
	visit = func(n *node) (low int) {
		stack = append(stack, n)
		depth[n.index] = len(stack)
		low = len(stack)
		for _, e := range n.inputs {
			switch {
			case e.from == nil || e.from.role != topology.Bolt || depth[e.from.index] == done:
			case depth[e.from.index] == 0:
				low = min(low, visit(e.from))
			default:
				low = min(low, depth[e.from.index])
			}
		}
		if low == depth[n.index] {
			group := slices.SortedFunc(slices.Values(stack[low-1:]), func(a, b *node) int { return a.index - b.index })
			for _, member := range group {
				depth[member.index] = done
			}
			groups = append(groups, group)
			stack = stack[:low-1]
		}
		return low
	}
	for _, n := range g.bolts {
		if depth[n.index] == 0 {
			visit(n)
		}
	}
	return groups
}
