package graph

import (
	"slices"
	"strings"

	"stormtui/engine/topology"
	"stormtui/views"
)

const widestLabel = 28

// Label returns the words on an edge: its stream unless that is the default,
// and its grouping with any key.
func Label(in topology.Input) string {
	label := string(in.Grouping)
	if in.Grouping.Keyed() {
		label += "(" + strings.Join(in.Fields, ",") + ")"
	}
	if in.Stream != topology.DefaultStream {
		label = in.Stream + ":" + label
	}
	return views.Truncate(views.Clean(label), widestLabel)
}

// Cache keeps a layout for as long as the graph keeps its shape.
type Cache struct {
	nodes  []Node
	edges  []Edge
	layout *Layout
}

// Layout returns the layout of that graph.
func (c *Cache) Layout(nodes []Node, edges []Edge) *Layout {
	if c.layout == nil || !slices.Equal(nodes, c.nodes) || !slices.Equal(edges, c.edges) {
		*c = Cache{nodes, edges, New(nodes, edges)}
	}
	return c.layout
}
