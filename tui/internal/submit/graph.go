package submit

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/graph"
	"stormtui/views/live"
)

// graphStep returns the last step up to the cursor that changed the graph, or nil.
func (m *Screen) graphStep() *cluster.Step {
	if m.shown == nil {
		return nil
	}
	i, _ := m.selected()
	for steps := m.shown.progress.Steps; i >= 0 && i < len(steps); i-- {
		if steps[i].Before != nil && steps[i].After != nil {
			return &steps[i]
		}
	}
	return nil
}

// graphView draws the graph before or after a step, with what the step added marked.
type graphView struct {
	pane.Graph
	before bool
	of     *topology.Topology
	edges  []string
	// parts are the components, one a node, and added says which edges are new.
	parts []part
	added []bool
	// full labels every edge, and brief only the old ones, for when full is too wide.
	full, brief *graph.Layout
}

type part struct {
	*topology.Component
	role  topology.Role
	added bool
}

// prepare lays the graph out. Streams between the same two components share an
// edge, since the system's would otherwise hide the user's.
func (g *graphView) prepare(step *cluster.Step) {
	shown := step.After
	if g.before {
		shown = step.Before
	}
	if g.of == shown {
		return
	}
	*g = graphView{before: g.before, of: shown}
	old, index := map[string]*topology.Component{}, map[string]int{}
	for _, c := range step.Before.Components() {
		old[c.ID] = c
	}
	var nodes []graph.Node
	for role, c := range shown.Components() {
		index[c.ID], g.parts = len(nodes), append(g.parts, part{c, role, old[c.ID] == nil})
		nodes = append(nodes, graph.Node{ID: c.ID, Width: max(min(views.Width(views.Clean(c.ID)), 28), views.Width(detail(g.parts[len(nodes)])))})
	}
	var edges []graph.Edge
	for to, p := range g.parts {
		var sources []string
		streams := map[string][]topology.Input{}
		for _, in := range p.Inputs {
			if _, known := index[in.From]; known && !strings.HasPrefix(in.Stream, "__master_") {
				if streams[in.From] == nil {
					sources = append(sources, in.From)
				}
				streams[in.From] = append(streams[in.From], in)
			}
		}
		for _, from := range sources {
			label := edgeLabel(streams[from])
			edges = append(edges, graph.Edge{From: index[from], To: to, LabelWidth: views.Width(label)})
			g.edges, g.added = append(g.edges, label), append(g.added, p.added || old[from] == nil)
		}
	}
	g.full = graph.New(nodes, edges)
	edges = slices.Clone(edges)
	for i := range edges {
		if g.added[i] {
			edges[i].LabelWidth = 0
		}
	}
	g.Layout, g.brief = g.full, graph.New(nodes, edges)
}

func detail(p part) string { return fmt.Sprintf("%s ×%d", p.role, p.Parallelism) }

func edgeLabel(inputs []topology.Input) string {
	label := graph.Label(inputs[0])
	if live.IsSystem(inputs[0].Stream) || inputs[0].Stream == topology.CheckpointStream {
		label = views.Clean(inputs[0].Stream)
	}
	if len(inputs) > 1 {
		label += fmt.Sprintf(" +%d", len(inputs)-1)
	}
	return label
}

func (g *graphView) height(step *cluster.Step, most int) int {
	g.prepare(step)
	_, h := g.Layout.Size()
	return min(h+2, most)
}

func (g *graphView) draw(t *themes.Theme, step *cluster.Step, at views.Rect, focused bool) string {
	g.prepare(step)
	g.Layout = g.full
	if w, _ := g.full.Size(); w > at.Inner().W {
		g.Layout = g.brief
	}
	body := g.Draw(at.Inner(), -1, graph.Looks{
		Node: func(i int) graph.NodeLook {
			p := g.parts[i]
			look := graph.NodeLook{Title: live.Name(t, p.ID, p.role), Detail: t.Muted.Render(detail(p)), Border: t.Edge}
			if p.added {
				look.Title, look.Border, look.Selected = t.OK.Render(views.Clean(p.ID)), t.OK, true
			}
			return look
		},
		Edge: func(i int) graph.EdgeLook {
			switch {
			case g.added[i] && g.Layout == g.brief:
				return graph.EdgeLook{Line: t.OK}
			case g.added[i]:
				return graph.EdgeLook{Label: t.OK.Render(g.edges[i]), Line: t.OK}
			}
			return graph.EdgeLook{Label: t.Label.Render(g.edges[i]), Line: t.Edge, Raised: true}
		},
	})
	frame := views.Pane{Title: "Graph after " + step.Name, Foot: g.More(), Focused: focused}
	switch {
	case g.before:
		frame.Title = "Graph before " + step.Name
	case slices.ContainsFunc(g.parts, func(p part) bool { return p.ID == "__topology_master" }):
		frame.Note = lang.Text("without the master's streams")
	}
	return frame.Draw(t, body, at.W, at.H)
}

// graphDialog flips between before and after.
type graphDialog struct {
	step *cluster.Step
	view graphView
}

func (m *Screen) openGraph() tea.Cmd { return ui.Open(&graphDialog{step: m.graphStep()}) }

func (d *graphDialog) Update(msg tea.Msg) (tea.Cmd, bool) {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		if msg.String() == "b" || msg.Type == tea.KeySpace {
			d.view.before = !d.view.before
		}
		return nil, !d.view.Scroll(msg) && widget.Closes(msg)
	case tea.MouseMsg:
		d.view.Mouse(msg)
	}
	return nil, false
}

func (d *graphDialog) View(t *themes.Theme, width, height int) string {
	return d.view.draw(t, d.step, views.Rect{W: width, H: height}, true)
}

func (d *graphDialog) Hints() []widget.Hint {
	return []widget.Hint{{Key: "b", Label: "before or after"}, {Key: "↑↓←→", Label: "scroll"}, {Key: "esc", Label: "close"}}
}
