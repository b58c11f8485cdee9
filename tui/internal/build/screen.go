// Package build is the Build screen: the draft as a graph, an inspector, its
// text and its problems, and the forms that change it. It serves the
// application and is not a stable API.
package build

import (
	"bytes"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// pane names a part of the screen, in the order of Tab.
type pane uint8

const (
	graphPane pane = iota
	inspectorPane
	sourcePane
	problemsPane
	paneCount
)

// Screen is the Build screen.
type Screen struct {
	s     *shell.Session
	model model
	loads int
	text  []byte
	// selected indexes model.nodes, unless there are none.
	selected int
	// onTopology turns the inspector from the selected component to the topology.
	onTopology bool

	focus  pane
	zoomed bool
	width  int
	rects  [paneCount]views.Rect

	graph     graphView
	outline   widget.List
	inspector widget.List
	problems  problemsView
	source    sourceView
}

// New returns the screen, which follows the session's document from then on.
func New(s *shell.Session) *Screen {
	b := &Screen{s: s}
	s.OnDocument(b.sync)
	b.sync()
	return b
}

// sync keeps the selection on its component, wherever an edit moved it.
func (b *Screen) sync() {
	if b.loads != b.s.Loads() {
		*b = Screen{s: b.s, loads: b.s.Loads(), width: b.width}
	}
	was := b.node()
	b.model = newModel(b.s.Doc, b.s.Report)
	b.selected = max(0, min(b.selected, len(b.model.nodes)-1))
	if now := b.node(); was != nil && now != nil && now.ID != was.ID {
		if i, ok := b.model.byID[was.ID]; ok {
			b.selected = i
		}
	}
	b.outline.SetItems(len(b.model.nodes), b.outlineText)
	b.outline.Select(b.selected)
	b.problems.list.SetItems(len(b.s.Report.Problems), b.problemText)
	b.graph.layout = nil
	// A new verdict on the same text is no reason to lose one's place.
	if text := b.s.Doc.Text(); !bytes.Equal(text, b.text) {
		b.text, b.graph.panned, b.source.follow = text, false, true
	}
}

// node returns the selected component, or nil.
func (b *Screen) node() *node {
	if b.selected >= len(b.model.nodes) {
		return nil
	}
	return &b.model.nodes[b.selected]
}

// subject returns the component in the inspector, or nil for the topology.
func (b *Screen) subject() *node {
	if b.onTopology {
		return nil
	}
	return b.node()
}

func (b *Screen) selectNode(i int) {
	if i < 0 || i >= len(b.model.nodes) {
		return
	}
	if i != b.selected || b.onTopology {
		b.inspector = widget.List{}
	}
	b.selected, b.onTopology = i, false
	b.outline.Select(i)
	b.graph.moved()
	b.source.follow = true
}

func (b *Screen) selectPath(path document.Path) { b.selectNode(b.model.at(path)) }

// list returns the focused pane's list, if it has one.
func (b *Screen) list() *widget.List {
	switch {
	case b.focus == inspectorPane:
		rows := b.rows()
		b.inspector.SetItems(len(rows), func(i int) string { return rows[i].text() })
		return &b.inspector
	case b.focus == problemsPane:
		return &b.problems.list
	case b.focus == graphPane && b.listed():
		return &b.outline
	}
	return nil
}

// Typing implements shell.Typist.
func (b *Screen) Typing() bool {
	return b.outline.Typing() || b.inspector.Typing() || b.problems.list.Typing()
}

// Key implements shell.Screen.
func (b *Screen) Key(k tea.KeyMsg) bool {
	if list := b.list(); list != nil {
		took := list.Key(k)
		if took {
			b.followList()
		}
		return took
	}
	if b.focus == sourcePane {
		return b.source.key(k)
	}
	return b.graphKey(k)
}

// followList selects the component of the row that a cursor moved to.
func (b *Screen) followList() {
	switch b.focus {
	case graphPane:
		if i, ok := b.outline.Selected(); ok {
			b.selectNode(i)
		}
	case problemsPane:
		if p := b.problem(); p != nil {
			b.selectNode(b.model.owner(p))
		}
	}
	b.source.follow = true
}

// Mouse implements shell.Screen.
func (b *Screen) Mouse(m tea.MouseMsg) {
	i := slices.IndexFunc(b.rects[:], func(r views.Rect) bool { return r.Contains(m.X, m.Y) })
	if i < 0 || b.Typing() || !widget.Clicked(m) && !tea.MouseEvent(m).IsWheel() {
		return
	}
	had, inner := b.focus == pane(i), b.rects[i].Inner()
	b.focus = pane(i)
	again := false
	switch list := b.list(); {
	case b.focus == problemsPane:
		again = b.problems.mouse(m, inner)
		b.followList()
	case list != nil:
		again = list.Mouse(m, inner)
		b.followList()
	case b.focus == sourcePane:
		b.source.scroll(widget.Wheel(m))
	default:
		again = b.graphMouse(m, inner)
	}
	if again && had {
		b.enter()
	}
}

func (b *Screen) cycle(by pane) {
	b.focus = (b.focus + by) % paneCount
	b.source.follow = true
}

// back undoes the narrowest of the things that Esc can.
func (b *Screen) back() {
	switch {
	case b.zoomed:
		b.zoomed = false
	case b.focus != graphPane || b.onTopology:
		b.focus = graphPane
		b.selectNode(b.selected)
	case b.graph.neighbours:
		b.toggleNeighbours()
	}
}

func (b *Screen) showTopology() {
	b.onTopology, b.focus, b.inspector = true, inspectorPane, widget.List{}
	b.source.follow = true
}

// View implements shell.Screen.
func (b *Screen) View(width, height int) []string {
	b.width = width
	b.rects = b.arrange(views.Rect{W: width, H: height})
	var blocks [paneCount][]string
	for p, draw := range [paneCount]func(w, h int) []string{b.drawGraph, b.drawInspector, b.drawSource, b.drawProblems} {
		if r := b.rects[p]; r.W > 0 && r.H > 0 {
			blocks[p] = draw(r.W, r.H)
		}
	}
	return slices.Concat(blocks[graphPane], views.Beside(blocks[inspectorPane], blocks[sourcePane]), blocks[problemsPane])
}

// arrange stacks the panes, since graphs are wide. The text sits beside the
// inspector where there is room, and otherwise takes its place when focused.
func (b *Screen) arrange(all views.Rect) (rects [paneCount]views.Rect) {
	if b.zoomed || all.H < 15 {
		rects[b.focus] = all
		return rects
	}
	most := max(5, all.H/4)
	if b.focus == problemsPane {
		most = all.H / 2
	}
	upper, problems := all.CutTop(all.H - min(b.problemsHeight(all.W, most), most))
	graphHeight := max(min(b.graphHeight()+2, upper.H*2/3), all.H/6*2)
	if b.focus == inspectorPane || b.focus == sourcePane {
		graphHeight = min(graphHeight, max(all.H/6*2, 6))
	}
	var middle views.Rect
	rects[graphPane], middle = upper.CutTop(min(graphHeight, upper.H-3))
	rects[problemsPane] = problems
	switch {
	case all.W >= 110:
		rects[inspectorPane], rects[sourcePane] = middle.CutLeft(all.W / 2)
	case b.focus == sourcePane:
		rects[sourcePane] = middle
	default:
		rects[inspectorPane] = middle
	}
	return rects
}

// mark returns the glyph of a severity, or nothing.
func (b *Screen) mark(severity topology.Severity) string {
	if severity == "" {
		return ""
	}
	style, glyph := views.Severity(b.s.Theme, severity)
	return style.Render(glyph)
}
