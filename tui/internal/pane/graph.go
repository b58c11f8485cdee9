package pane

import (
	tea "github.com/charmbracelet/bubbletea"

	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/graph"
)

// Graph is a window on a drawn graph that follows its selected node.
type Graph struct {
	Layout graph.Picture
	fitter graph.Fitter
	view   views.Rect
	inner  views.Rect
	// shown is what the window was last moved to show.
	shown aim
}

type aim struct {
	layout     graph.Picture
	node, w, h int
}

// Set says what the graph is, for Fit.
func (g *Graph) Set(nodes []graph.Node, edges []graph.Edge) { g.fitter.Set(nodes, edges) }

// Fit chooses the Layout for a pane of that width and one of those heights, and returns the height that it needs.
func (g *Graph) Fit(width int, heights ...int) int {
	inner := make([]int, len(heights))
	for i, h := range heights {
		inner[i] = h - 2
	}
	g.Layout = g.fitter.Fit(width-4, inner...)
	_, h := g.Layout.Size()
	return h + 2
}

// Draw returns the part of the graph that fits inner, in the middle if all of it
// does. selected may be -1.
func (g *Graph) Draw(inner views.Rect, selected int, looks graph.Looks) []string {
	g.inner, g.view.W, g.view.H = inner, inner.W, inner.H
	g.view = graph.Clamp(g.Layout, g.view)
	if now := (aim{g.Layout, selected, inner.W, inner.H}); now != g.shown && selected >= 0 {
		g.view, g.shown = g.Layout.Reveal(g.view, selected), now
	}
	w, h := g.Layout.Size()
	if w < inner.W {
		g.view.X = (w - inner.W) / 2
	}
	if h < inner.H {
		g.view.Y = (h - inner.H) / 2
	}
	return g.Layout.Draw(g.view, looks)
}

// More points to where the graph goes on beyond the window.
func (g *Graph) More() string {
	w, h := g.Layout.Size()
	arrows := ""
	for i, hidden := range []bool{g.view.X > 0, g.view.Y > 0, g.view.Y+g.view.H < h, g.view.X+g.view.W < w} {
		if hidden {
			arrows += string([]rune("←↑↓→")[i])
		}
	}
	if arrows == "" {
		return ""
	}
	return "more " + arrows
}

// Direction returns the way that an arrow key, or one of hjkl, points.
func Direction(k tea.KeyMsg) (dx, dy int, ok bool) {
	switch k.String() {
	case "left", "h":
		return -1, 0, true
	case "right", "l":
		return 1, 0, true
	case "up", "k":
		return 0, -1, true
	case "down", "j":
		return 0, 1, true
	}
	return 0, 0, false
}

// Scroll moves the window by the arrow keys.
func (g *Graph) Scroll(k tea.KeyMsg) bool {
	dx, dy, ok := Direction(k)
	g.view.X, g.view.Y = g.view.X+12*dx, g.view.Y+2*dy
	return ok
}

// Pan moves the window by thirds of its width and halves of its height.
func (g *Graph) Pan(dx, dy int) {
	g.view.X += dx * g.view.W / 3
	g.view.Y += dy * max(g.view.H/2, 1)
}

// Return has the next Draw go back to the selected node.
func (g *Graph) Return() { g.shown = aim{} }

// Mouse scrolls by the wheel, and returns the node that was clicked, or -1.
func (g *Graph) Mouse(m tea.MouseMsg) int {
	if g.Layout == nil {
		return -1
	}
	switch _, h := g.Layout.Size(); {
	case m.Button == tea.MouseButtonWheelLeft:
		g.view.X -= 8
	case m.Button == tea.MouseButtonWheelRight:
		g.view.X += 8
	case h > g.view.H && !m.Shift:
		g.view.Y += widget.Wheel(m)
	default:
		g.view.X += 4 * widget.Wheel(m)
	}
	if !widget.Clicked(m) {
		return -1
	}
	return g.Layout.At(m.X-g.inner.X+g.view.X, m.Y-g.inner.Y+g.view.Y)
}
