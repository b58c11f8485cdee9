package graph

import (
	"slices"

	"stormtui/views"
)

// Picture is a graph that has been laid out, of which any part can be drawn.
type Picture interface {
	Size() (w, h int)
	Draw(view views.Rect, looks Looks) []string
	// At returns the node in a cell, or -1.
	At(x, y int) int
	// Neighbour returns the node that an arrow key leads to from node i, or i.
	Neighbour(i, dx, dy int) int
	// Reveal returns view moved as little as possible to show node i.
	Reveal(view views.Rect, i int) views.Rect
}

// Clamp keeps view on the picture.
func Clamp(p Picture, view views.Rect) views.Rect {
	w, h := p.Size()
	view.X = max(0, min(view.X, w-view.W))
	view.Y = max(0, min(view.Y, h-view.H))
	return view
}

// forms are the layouts in columns, the most telling first.
var forms = [...]form{{}, {short: true}, {compact: true}, {compact: true, short: true}}

// mostToFit is the number of nodes beyond which no form fits a terminal, so that none is tried.
const mostToFit = 60

// Fitter chooses how to draw a graph, and keeps its layouts while it keeps its shape.
type Fitter struct {
	nodes   []Node
	edges   []Edge
	layouts [len(forms)]*Layout
	tree    *tree
}

// Set says what the graph is.
func (f *Fitter) Set(nodes []Node, edges []Edge) {
	if !slices.Equal(nodes, f.nodes) || !slices.Equal(edges, f.edges) {
		*f = Fitter{nodes: nodes, edges: edges}
	}
}

func (f *Fitter) layout(i int) *Layout {
	if f.layouts[i] == nil {
		f.layouts[i] = newLayout(f.nodes, f.edges, forms[i])
	}
	return f.layouts[i]
}

// Fit returns the most telling picture that shows whole in that width and the
// first of the heights, or failing that in the next. If none does, it returns the
// one that needs the least scrolling.
func (f *Fitter) Fit(width int, heights ...int) Picture {
	if len(f.nodes) > mostToFit {
		return f.layout(len(forms) - 1)
	}
	if f.tree == nil {
		f.tree = newTree(f.nodes, f.edges)
	}
	for _, height := range heights {
		for i := range forms {
			if w, h := f.layout(i).Size(); w <= width && h <= height {
				return f.layout(i)
			}
		}
		if f.tree.namesWidth <= width && len(f.nodes) <= height {
			return f.tree
		}
	}
	compact := f.layout(len(forms) - 1)
	if w, _ := compact.Size(); w > width && f.tree.namesWidth <= width {
		return f.tree
	}
	return compact
}
