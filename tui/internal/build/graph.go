package build

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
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
	pane.Graph

	// shown holds the model's nodes that are in the picture, in order. It is nil when it has to be worked out again.
	shown []int
	// neighbours hides all but the selection and what it is connected to.
	neighbours bool
	// otherForm asks for the list where a graph would be drawn, and the reverse.
	otherForm bool
}

// countWidth holds a count of the preview, so that the layout stays still as that changes.
const countWidth = len("1.2k")

func (g *graphView) moved() {
	g.Return()
	if g.neighbours {
		g.shown = nil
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
	b.graph.shown = nil
}

// fitGraph chooses the picture for a pane of that width and one of those heights, and returns the height that it needs.
func (b *Screen) fitGraph(width int, heights ...int) int {
	g := &b.graph
	switch {
	case len(b.model.nodes) == 0 && b.s.Report.Unreadable:
		return 14
	case len(b.model.nodes) == 0:
		return 6
	case b.listed():
		return len(b.model.nodes) + 2
	case g.shown == nil:
		b.describeGraph()
	}
	return g.Fit(width, heights...)
}

func (b *Screen) describeGraph() {
	g := &b.graph
	g.shown = b.shownNodes()
	nodes := make([]graph.Node, len(g.shown))
	for i, index := range g.shown {
		n := &b.model.nodes[index]
		// Two cells are kept for a mark, so that a finding never moves the boxes.
		title := views.Width(n.name()) + 2
		nodes[i] = graph.Node{ID: n.ID, Width: max(title, views.Width(n.detail())), TitleWidth: title}
	}
	edges := make([]graph.Edge, len(b.model.links))
	for i, l := range b.model.links {
		edges[i] = graph.Edge{
			From: g.place(l.from), To: g.place(l.to),
			LabelWidth: countWidth + 1 + views.Width(graph.Label(*l.resolved)),
			ShortWidth: countWidth + views.Width(strings.TrimRight(" "+graph.ShortLabel(*l.resolved), " ")),
		}
	}
	g.Set(nodes, edges)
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

func (b *Screen) drawGraph() string {
	t, g, at := b.s.Theme, &b.graph, b.panes.graph.At
	inner, p := at.Inner(), b.panes.graph.Frame("")
	p.Focused = p.Focused && b.form == nil
	if len(b.model.nodes) == 0 {
		return p.Draw(t, b.emptyGraph(inner.W, inner.H), at.W, at.H)
	}
	if b.listed() {
		return b.drawOutline()
	}
	b.fitGraph(at.W, at.H)
	body := g.Draw(inner, g.place(b.selected), graph.Looks{Node: b.nodeLook, Edge: b.edgeLook})
	if g.neighbours {
		p.Title += ": around " + b.node().name()
	}
	p.Note, p.Foot = b.summary(), cmp.Or(g.More(), b.verdict())
	return p.Draw(t, body, at.W, at.H)
}

// verdict stands in for the Problems pane while that has nothing to list.
func (b *Screen) verdict() string {
	t := b.s.Theme
	switch rejected := b.preview.rejectedInAll(); {
	case rejected > 0:
		return t.Error.Render(themes.GlyphError + " " + views.Plural(rejected, "row") + " rejected or late in the preview")
	case len(b.s.Report.Problems) == 0:
		return t.OK.Render(themes.GlyphOK) + " ready to submit"
	}
	return ""
}

func (b *Screen) summary() string {
	bolts := b.model.count(topology.Bolt)
	return cmp.Or(views.Clean(b.s.Report.Topology.Name), "no name") + " · " + views.Plural(len(b.model.nodes)-bolts, "spout") + ", " +
		views.Plural(bolts, "bolt") + " · " + b.s.Report.Rules + " rules" + ui.Unless(b.s.Report.Topology.Delivery == topology.AtLeastOnce, " · at-least-once")
}

func (b *Screen) nodeLook(i int) graph.NodeLook {
	t, index := b.s.Theme, b.graph.shown[i]
	n := &b.model.nodes[index]
	worst, title := n.worst, t.Strong
	if b.preview.rejected(n.ID) > 0 {
		worst = topology.Error
	}
	look := graph.NodeLook{Detail: t.Muted.Render(n.detail()), Border: b.roleStyle(n.role), Selected: index == b.selected && !b.onTopology}
	if worst == topology.Error {
		look.Border, title = t.Error, t.Error
	} else if look.Selected {
		look.Border = t.Focus
	}
	look.Title = title.Render(n.name())
	if worst != "" {
		look.Title += " " + b.mark(worst)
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
	count := ""
	if b.hasRows(&b.model.nodes[l.from]) {
		count = t.Strong.Render(b.preview.count(l.From, l.Stream))
	}
	words := func(text string) string { return strings.TrimSpace(count + " " + label.Render(text)) }
	return graph.EdgeLook{Label: words(graph.Label(*l.resolved)), Short: words(graph.ShortLabel(*l.resolved)), Line: line, Raised: raised}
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
		g.Pan(-1, 0)
	case "shift+right", "L":
		g.Pan(1, 0)
	case "shift+up", "K", "pgup":
		g.Pan(0, -1)
	case "shift+down", "J", "pgdown":
		g.Pan(0, 1)
	default:
		return false
	}
	return true
}

func (b *Screen) step(dx, dy int) {
	g := &b.graph
	if g.shown == nil { // keys may come faster than frames
		b.fitGraph(b.s.Width, b.s.Height)
	}
	b.selectNode(g.shown[g.Layout.Neighbour(g.place(b.selected), dx, dy)])
}

// graphMouse takes a click on what was selected already as Enter.
func (b *Screen) graphMouse(m tea.MouseMsg) tea.Cmd {
	if b.listed() {
		if b.panes.graph.Click(m) {
			return b.enter()
		}
		return nil
	}
	i := b.graph.Mouse(m)
	if i < 0 || i >= len(b.graph.shown) {
		return nil
	}
	if b.graph.shown[i] == b.selected && !b.onTopology {
		return b.enter()
	}
	b.selectNode(b.graph.shown[i])
	return nil
}

func (b *Screen) toggleList() {
	b.graph.otherForm = !b.graph.otherForm
	b.graph.shown = nil
	b.panes.graph.Scrolls = !b.listed()
}
