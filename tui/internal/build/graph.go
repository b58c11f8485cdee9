package build

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/graph"
)

const (
	widestName = 24
	// listBelow is the width under which a list reads better than a graph.
	listBelow = 60
)

// graphView is the drawn graph and the window on it.
type graphView struct {
	cache graph.Cache
	// layout is nil when it has to be worked out again.
	layout *graph.Layout
	// shown holds the model's nodes that are in the layout, in order.
	shown []int
	// window is the part in view, and drawn that with the margins that centre it.
	window, drawn views.Rect
	// panned is set while the user has scrolled away from the selection.
	panned bool
	// neighbours hides all but the selection and what it is connected to.
	neighbours bool
	// otherForm asks for the list where a graph would be drawn, and the reverse.
	otherForm bool
}

func (g *graphView) moved() {
	g.panned = false
	if g.neighbours {
		g.layout = nil
	}
}

// place returns where in the layout a node of the model is, or -1.
func (g *graphView) place(node int) int {
	if i, ok := slices.BinarySearch(g.shown, node); ok {
		return i
	}
	return -1
}

func (b *Screen) listed() bool { return (b.s.Width < listBelow) != b.graph.otherForm }

func (b *Screen) toggleNeighbours() {
	b.graph.neighbours = !b.graph.neighbours
	b.graph.layout, b.graph.panned = nil, false
}

func (b *Screen) layout() *graph.Layout {
	g := &b.graph
	if g.layout != nil {
		return g.layout
	}
	g.shown = b.shownNodes()
	nodes := make([]graph.Node, len(g.shown))
	for i, index := range g.shown {
		n := &b.model.nodes[index]
		// Two cells are kept for a mark, so that a finding never moves the boxes.
		nodes[i] = graph.Node{ID: n.ID, Width: max(views.Width(n.name())+2, views.Width(n.detail()))}
	}
	edges := make([]graph.Edge, len(b.model.links))
	for i, l := range b.model.links {
		edges[i] = graph.Edge{From: g.place(l.from), To: g.place(l.to), LabelWidth: views.Width(graph.Label(*l.Input))}
	}
	g.layout = g.cache.Layout(nodes, edges)
	return g.layout
}

func (b *Screen) shownNodes() []int {
	near := map[int]bool{b.selected: true}
	if b.graph.neighbours {
		in, out := b.model.touching(b.selected)
		for _, l := range slices.Concat(in, out) {
			near[l.from], near[l.to] = true, true
		}
	}
	var shown []int
	for i := range b.model.nodes {
		if !b.graph.neighbours || near[i] {
			shown = append(shown, i)
		}
	}
	return shown
}

func (n *node) name() string { return views.Truncate(views.Clean(n.ID), widestName) }

func (n *node) detail() string {
	return views.Truncate(views.Clean(n.Kind), widestName-4) + " ×" + strconv.Itoa(n.Parallelism)
}

func roleName(role topology.Role) string { return strings.ReplaceAll(string(role), "_", " ") }

func (b *Screen) roleStyle(role topology.Role) themes.Style {
	if role == topology.Bolt {
		return b.s.Theme.Bolt
	}
	return b.s.Theme.Spout
}

func (b *Screen) graphHeight() int {
	switch {
	case len(b.model.nodes) == 0 && b.s.Report.Unreadable:
		return 12
	case len(b.model.nodes) == 0:
		return 0
	case b.listed():
		return len(b.model.nodes)
	}
	_, h := b.layout().Size()
	return h
}

func (b *Screen) drawGraph() string {
	t, g, at := b.s.Theme, &b.graph, b.panes.graph.At
	width, height, inner := at.W, at.H, at.Inner()
	p := b.panes.graph.Frame("")
	if len(b.model.nodes) == 0 {
		return p.Draw(t, b.emptyGraph(inner.W, inner.H), width, height)
	}
	if b.listed() {
		return b.drawOutline()
	}
	layout := b.layout()
	g.window.W, g.window.H = inner.W, inner.H
	g.window = layout.Clamp(g.window)
	if !g.panned {
		g.window = layout.Reveal(g.window, g.place(b.selected))
	}
	w, h := layout.Size()
	g.drawn = g.window
	g.drawn.X -= max(inner.W-w, 0) / 2
	g.drawn.Y -= max(inner.H-h, 0) / 2

	if g.neighbours {
		p.Title += ": around " + b.node().name()
	}
	p.Note, p.Foot = b.summary(), beyond(g.window, w, h)
	p.Top, p.Total = g.window.Y, h
	return p.Draw(t, layout.Draw(g.drawn, graph.Looks{Node: b.nodeLook, Edge: b.edgeLook}), width, height)
}

func (b *Screen) summary() string {
	bolts := b.model.count(topology.Bolt)
	return cmp.Or(views.Clean(b.s.Report.Topology.Name), "no name") + " · " + views.Plural(len(b.model.nodes)-bolts, "spout") + ", " +
		views.Plural(bolts, "bolt") + " · " + b.s.Report.Rules + " rules"
}

// beyond points to where there is more than the window shows.
func beyond(window views.Rect, w, h int) string {
	arrows := ""
	for i, more := range []bool{window.X > 0, window.Y > 0, window.Y+window.H < h, window.X+window.W < w} {
		if more {
			arrows += " " + []string{"←", "↑", "↓", "→"}[i]
		}
	}
	if arrows == "" {
		return ""
	}
	return "more" + arrows
}

func (b *Screen) nodeLook(i int) graph.NodeLook {
	t, index := b.s.Theme, b.graph.shown[i]
	n := &b.model.nodes[index]
	look := graph.NodeLook{
		Title: t.Strong.Render(n.name()) + " " + b.mark(n.worst), Detail: t.Muted.Render(n.detail()),
		Border: b.roleStyle(n.role), Selected: index == b.selected && !b.onTopology,
	}
	if n.worst == topology.Error {
		look.Border = t.Error
	} else if look.Selected {
		look.Border = t.Focus
	}
	return look
}

func (b *Screen) edgeLook(i int) graph.EdgeLook {
	t, l := b.s.Theme, &b.model.links[i]
	line, label := t.Edge, t.Label
	raised := !b.onTopology && (l.from == b.selected || l.to == b.selected)
	if raised {
		line = t.Accent
	}
	if l.worst == topology.Error || l.worst == topology.Warning {
		line, _ = views.Severity(t, l.worst)
		label = line
	}
	return graph.EdgeLook{Label: label.Render(graph.Label(*l.Input)), Line: line, Raised: raised}
}

func (b *Screen) emptyGraph(width, height int) []string {
	t := b.s.Theme
	if b.s.Report.Unreadable {
		return b.brokenFile(width, height)
	}
	lines := views.Wrap("Press "+t.Key.Render("a")+" to add the first component.", width)
	about := t.Muted.Render("A spout emits tuples; bolts subscribe to it, and to each other.")
	return views.Middle(slices.Concat(lines, []string{""}, views.Wrap(about, width)), width, height)
}

func (b *Screen) graphKey(k tea.KeyMsg) bool {
	if len(b.model.nodes) == 0 || b.listed() {
		return false
	}
	switch g := &b.graph; k.String() {
	case "left", "h":
		b.step(-1, 0)
	case "right", "l":
		b.step(1, 0)
	case "up", "k":
		b.step(0, -1)
	case "down", "j":
		b.step(0, 1)
	case "home", "g":
		b.selectNode(0)
	case "end", "G":
		b.selectNode(len(b.model.nodes) - 1)
	case "shift+left", "H":
		g.pan(-g.window.W/3, 0)
	case "shift+right", "L":
		g.pan(g.window.W/3, 0)
	case "shift+up", "K", "pgup":
		g.pan(0, -max(g.window.H/2, 1))
	case "shift+down", "J", "pgdown":
		g.pan(0, max(g.window.H/2, 1))
	default:
		return false
	}
	return true
}

func (b *Screen) step(dx, dy int) {
	layout := b.layout()
	b.selectNode(b.graph.shown[layout.Neighbour(b.graph.place(b.selected), dx, dy)])
}

func (g *graphView) pan(dx, dy int) {
	g.window.X, g.window.Y, g.panned = g.window.X+dx, g.window.Y+dy, true
}

// graphMouse takes a click on what was selected already as Enter.
func (b *Screen) graphMouse(m tea.MouseMsg) tea.Cmd {
	switch {
	case len(b.model.nodes) == 0:
		return nil
	case b.listed() && b.panes.graph.Click(m), !b.listed() && b.clickBox(m):
		return b.enter()
	}
	return nil
}

func (b *Screen) clickBox(m tea.MouseMsg) (again bool) {
	inner := b.panes.graph.At.Inner()
	g, layout := &b.graph, b.layout()
	_, h := layout.Size()
	switch rows := widget.Wheel(m); {
	case m.Button == tea.MouseButtonWheelLeft:
		g.pan(-8, 0)
	case m.Button == tea.MouseButtonWheelRight:
		g.pan(8, 0)
	case rows != 0 && (m.Shift || h <= inner.H):
		g.pan(3*rows, 0)
	case rows != 0:
		g.pan(0, rows)
	case widget.Clicked(m):
		if i := layout.At(m.X-inner.X+g.drawn.X, m.Y-inner.Y+g.drawn.Y); i >= 0 {
			again = g.shown[i] == b.selected && !b.onTopology
			b.selectNode(g.shown[i])
		}
	}
	return again
}

func (b *Screen) toggleList() {
	b.graph.otherForm = !b.graph.otherForm
	b.panes.graph.Scrolls = !b.listed()
}
