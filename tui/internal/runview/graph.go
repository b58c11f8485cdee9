package runview

import (
	"cmp"
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/views"
	"stormtui/views/account"
	"stormtui/views/graph"
	"stormtui/views/live"
)

// rateWidth holds any rate, so that the layout stays still as they change.
const rateWidth = len("1.23M/s")

// flow is the running graph. Node i is part i.
type flow struct {
	pane.Graph
	of    *topology.Topology
	nodes []graph.Node
	edges []edge
	// brief and full are the layouts with rates alone, and with groupings too.
	brief, full *graph.Layout
}

type edge struct {
	topology.Input
	to       string
	from, at int
}

func (e edge) key() cluster.Edge { return cluster.Edge{From: e.From, Stream: e.Stream, To: e.to} }

func (f *flow) prepare(t *topology.Topology, parts []part, kindOf func(*topology.Component) string) {
	if f.of == t {
		return
	}
	f.of, f.nodes, f.edges = t, nil, nil
	index := map[string]int{}
	for i, p := range parts {
		if c := p.component; c != nil {
			index[p.ID] = i
			width := max(min(views.Width(views.Clean(p.ID)), 28)+2, len(kindOf(c))+len(strconv.Itoa(c.Parallelism))+2)

			f.nodes = append(f.nodes, graph.Node{ID: p.ID, Width: width})
		}
	}
	var brief, full []graph.Edge
	for to := range f.nodes {
		for _, in := range parts[to].component.Inputs {
			if from, ok := index[in.From]; ok {
				f.edges = append(f.edges, edge{in, parts[to].ID, from, to})
				brief = append(brief, graph.Edge{From: from, To: to, LabelWidth: rateWidth})
				full = append(full, graph.Edge{From: from, To: to, LabelWidth: views.Width(graph.Label(in)) + 1 + rateWidth})
			}
		}
	}
	f.brief, f.full = graph.New(f.nodes, brief), graph.New(f.nodes, full)
	f.Layout = f.brief
}

// node returns the selected node, or -1 when the cursor is on the ackers.
func (m *Screen) node() int {
	if i, ok := m.components.List.Selected(); ok && i < len(m.flow.nodes) {
		return i
	}
	return -1
}

func (m *Screen) graphKey(k tea.KeyMsg) bool {
	dx, dy, ok := pane.Direction(k)
	if ok && len(m.flow.nodes) > 0 && m.top != nil {
		m.components.List.Select(m.flow.Layout.Neighbour(max(m.node(), 0), dx, dy))
	}
	return ok
}

func (m *Screen) graphMouse(msg tea.MouseMsg) tea.Cmd {
	if i := m.flow.Mouse(msg); i >= 0 {
		m.components.List.Select(i)
	}
	return nil
}

func (m *Screen) drawGraph() string {
	t, f, h, inner := m.s.Theme, &m.flow, m.history(), m.graph.At.Inner()
	f.Layout = f.brief
	if w, _ := f.full.Size(); w <= inner.W {
		f.Layout = f.full
	}
	selected, probed, totals := m.node(), m.prober.sent.Edge, m.totals()
	body := f.Draw(inner, selected, graph.Looks{
		Node: func(i int) graph.NodeLook { return m.nodeLook(t, m.parts[i], i == selected) },
		Edge: func(i int) graph.EdgeLook {
			e, rate := f.edges[i], h.edges[f.edges[i].key()]
			look := graph.EdgeLook{Label: t.Strong.Render(live.Rate(rate)), Line: t.Edge}
			if rate == 0 {
				look = graph.EdgeLook{Label: t.Faint.Render(live.Rate(0)), Line: t.Border}
			}
			if total, ok := totals[e.key()]; ok {
				look = graph.EdgeLook{Label: t.Strong.Render(brief(total)), Line: t.Edge}
			}
			if f.Layout == f.full {
				look.Label = t.Label.Render(graph.Label(e.Input)) + " " + look.Label
			}
			if e.key() == probed {
				look.Line, look.Raised = t.Accent, true
			}
			return look
		},
	})
	snap := m.s.Snapshot
	frame := m.graph.Frame(views.Clean(m.top.Name) + " " + live.Status(t, m.top, snap.At))
	frame.Note, frame.Foot = m.standing(), cmp.Or(f.More(), ui.Unless(totals != nil, "edges show their totals"))
	return frame.Draw(t, body, m.graph.At.W, m.graph.At.H)
}

// totals are what each edge carried, once the input has ended and rates say nothing.
func (m *Screen) totals() map[cluster.Edge]int64 {
	if !finished(m.top) {
		return nil
	}
	totals := map[cluster.Edge]int64{}
	for _, e := range m.top.Metrics.Edges {
		totals[e.Edge] = e.Transferred
	}
	return totals
}

// brief is a count that fits where a rate does, exact if it can be.
func brief(n int64) string {
	if exact := views.Count(n); len(exact) <= rateWidth {
		return exact
	}
	return views.Compact(float64(n))
}

// standing is the virtual clock, or else the topology's size and age.
func (m *Screen) standing() string {
	snap := m.s.Snapshot
	return cmp.Or(live.Clock(m.s.Theme, snap), account.Size(m.top.Plan)+", up "+live.Age(snap.At.Sub(m.top.Launched)))
}

// nodeLook marks a component that fails, errs or is saturated.
func (m *Screen) nodeLook(t *themes.Theme, p part, selected bool) graph.NodeLook {
	look := graph.NodeLook{
		Title: live.Name(t, p.ID, p.Type), Border: t.Edge, Selected: selected,
		Detail: t.Muted.Render(m.kindOf(p.component) + " ×" + strconv.Itoa(p.component.Parallelism)),
	}
	if selected {
		look.Border = t.Focus
	}
	switch {
	case p.Failed > 0 || slices.ContainsFunc(m.top.Errors, func(e cluster.TaskError) bool { return e.Component == p.ID }):
		look.Title += " " + t.Error.Render(themes.GlyphError)
	case p.Type == topology.Bolt && p.Capacity >= 0.9:
		look.Title += " " + t.Warning.Render(themes.GlyphWarning)
	}
	return look
}
