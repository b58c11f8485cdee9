// Package graph lays a topology out in columns, left to right, and draws any
// part of it. Every edge leaves a box on the right and enters one on the left,
// on a row of its own that carries its label. Where that is too large for a pane,
// Fitter chooses a form without boxes, or one that runs from top to bottom.
package graph

import "stormtui/views"

// Node is a box. Width is that of its text, without border or padding.
type Node struct {
	ID    string
	Width int
	// TitleWidth is that of its first line, which is all that a compact layout shows.
	TitleWidth int
}

// Edge joins two nodes, by index. One with an index out of range is left out.
type Edge struct {
	From, To int
	// LabelWidth is the room for its label, and ShortWidth for the one that a tight layout shows.
	LabelWidth, ShortWidth int
}

const (
	boxHeight = 4 // two lines of text
	boxChrome = 4 // border and padding
	// compactChrome is a cell on each side of a name, for the bars that select it.
	compactChrome = 2
	nameWidth     = 12
)

// item has a place in a column: a box, or a lane by which the edges of one
// source pass through.
type item struct {
	source int // the node that it is, or whose edges it carries
	box    bool
	// border is how many rows of a box lie above its text.
	border     int
	y, h       int
	key        float64
	prev, next []*item // neighbours by forward edges
	// trackIn and trackOut are the vertical tracks of its source's edges in
	// the channels to its left and right.
	trackIn, trackOut int
}

// row is where edges leave the item.
func (it *item) row() int { return it.y + it.border }

type node struct {
	Node
	item
	rank    int
	in, out []int // edges; in is sorted by entry row
	// forward are its lanes in the columns after its own, and back those in its
	// own and the ones before, nearest first.
	forward, back []*item
}

type edge struct {
	Edge
	skip bool
	// named is set when the edge is too long to draw, so its label names its source.
	named bool
	entry int // among its target's inputs
}

// column is a stack of items and the channel on its left, where edges turn.
type column struct {
	items    []*item
	loops    []*item
	channelX int
	labelX   int
	x, w     int
}

// form is how much a Layout gives up to be small.
type form struct {
	// short is set for short labels, and compact for names in place of boxes.
	short, compact bool
}

// Layout is where everything is. It depends on the shape alone, so keep it
// while only the looks change.
type Layout struct {
	form
	nodes []node
	edges []edge
	// columns ends with an empty one, for the channel after the last boxes.
	columns []column
	w, h    int
}

// New lays out a graph, which may have loops and need not be connected.
func New(nodes []Node, edges []Edge) *Layout { return newLayout(nodes, edges, form{}) }

func newLayout(nodes []Node, edges []Edge, f form) *Layout {
	l := connect(nodes, edges, f)
	l.nameLongEdges()
	l.fillColumns()
	l.order()
	l.placeRows()
	l.placeColumns()
	return l
}

// connect returns a layout whose nodes know their edges and their rank, and nothing of their place.
func connect(nodes []Node, edges []Edge, f form) *Layout {
	l := &Layout{form: f, nodes: make([]node, len(nodes)), edges: make([]edge, len(edges))}
	for i, e := range edges {
		l.edges[i] = edge{Edge: e, skip: min(e.From, e.To) < 0 || max(e.From, e.To) >= len(nodes)}
		if f.short {
			l.edges[i].LabelWidth = e.ShortWidth
		}
		if !l.edges[i].skip {
			l.nodes[e.From].out = append(l.nodes[e.From].out, i)
			l.nodes[e.To].in = append(l.nodes[e.To].in, i)
		}
	}
	for i, n := range nodes {
		l.nodes[i].Node = n
		l.nodes[i].item = item{source: i, box: true, border: 1, h: max(boxHeight, len(l.nodes[i].in)+2)}
		if f.compact {
			l.nodes[i].Width = n.TitleWidth + compactChrome - boxChrome
			l.nodes[i].item = item{source: i, box: true, h: max(1, len(l.nodes[i].in))}
		}
	}
	l.rank()

	return l
}

// Size returns the size of the whole drawing.
func (l *Layout) Size() (w, h int) { return l.w, l.h }

// Box returns where node i is.
func (l *Layout) Box(i int) views.Rect {
	n := &l.nodes[i]
	c := &l.columns[n.rank]
	return views.Rect{X: c.x, Y: n.y, W: c.w, H: n.h}
}

// At returns the node whose box holds the cell, or -1.
func (l *Layout) At(x, y int) int {
	for i := range l.nodes {
		if l.Box(i).Contains(x, y) {
			return i
		}
	}
	return -1
}

// Neighbour returns the node that an arrow key leads to from node i, or i.
// Sideways it prefers one that shares an edge with i.
func (l *Layout) Neighbour(i, dx, dy int) int {
	from := &l.nodes[i]
	joined := map[int]bool{}
	for _, e := range from.in {
		joined[l.edges[e].From] = true
	}
	for _, e := range from.out {
		joined[l.edges[e].To] = true
	}
	best, least := i, 0
	for j := range l.nodes {
		across, down := l.nodes[j].rank-from.rank, l.nodes[j].y-from.y
		if dx != 0 && across*dx <= 0 || dx == 0 && down*dy <= 0 {
			continue
		}
		cost := abs(across)*2*(l.h+1) + abs(down)
		if dx != 0 && !joined[j] {
			cost += l.h
		}
		if best == i || cost < least {
			best, least = j, cost
		}
	}
	return best
}

// Reveal returns view moved as little as possible to show node i, with the
// labels of its inputs if they fit.
func (l *Layout) Reveal(view views.Rect, i int) views.Rect {
	box, c := l.Box(i), &l.columns[l.nodes[i].rank]
	view.X = max(min(max(view.X, box.X+box.W+2-view.W), c.channelX-2), box.X+box.W-view.W)
	view.X = min(view.X, box.X)
	view.Y = min(max(view.Y, box.Y+box.H-view.H), box.Y)
	return Clamp(l, view)
}

// labelWidth is the room that the label of e takes.
func (l *Layout) labelWidth(e *edge) int {
	if e.named {
		return min(nameWidth, views.Width(views.Clean(l.nodes[e.From].ID))) + 2 + e.LabelWidth
	}
	return e.LabelWidth
}

func (l *Layout) entryRow(e *edge) int { return l.nodes[e.To].row() + e.entry }

func abs(n int) int { return max(n, -n) }
