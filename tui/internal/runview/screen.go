// Package runview is the Run screen: a topology's tuples as they flow.
// It serves the application and is not a stable API.
package runview

import (
	"cmp"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/shell"
	"stormtui/views"
)

// Screen shows the selected topology running.
type Screen struct {
	*pane.Set
	s *shell.Session
	c *control.Control

	components, graph, tasks, tuples, logs, timeline *pane.Pane

	// top is the topology as last drawn, and parts its components, in the table's order.
	top   *cluster.Topology
	parts []part
	flow  flow
	// edge chooses among the selected component's edges.
	edge int
	// frozen holds the samples still, to be read.
	frozen *cluster.Metrics

	// histories go by topology id.
	histories map[string]*history
	ticking   bool
	prober    prober
	// rerun is the id of the topology that was submitted again, until it is let go.
	rerun    string
	resubmit Resubmit
}

// New returns the screen.
func New(s *shell.Session, c *control.Control, resubmit Resubmit) *Screen {
	m := &Screen{s: s, c: c, resubmit: resubmit}
	m.components = &pane.Pane{Name: "Components", Draw: m.drawComponents, Enter: func() { m.SetFocus(m.tasks) }}
	m.graph = &pane.Pane{Name: "Graph", Draw: m.drawGraph, Key: m.graphKey, Mouse: m.graphMouse, Scrolls: true}
	m.tasks = &pane.Pane{Name: "Tasks", Draw: m.drawTasks}
	m.tuples = &pane.Pane{Name: "Tuples", Draw: m.drawTuples, Enter: m.openSample}
	m.logs = pane.Feed(s, "Logs", m.aboutLogs, m.logEntries)
	m.logs.Badge = m.logBadge
	m.timeline = pane.Timeline(s, func() string { return m.top.Name })
	m.Set = pane.NewSet(s, m.components, m.tasks, m.tuples, m.logs, m.timeline, m.graph)
	s.OnSnapshot(m.listen)
	s.OnUpdate(m.probe)
	return m
}

// listen keeps every topology's rates, so that they are there when looked at.
func (m *Screen) listen() {
	snap, moving := m.s.Snapshot, false
	kept := make(map[string]*history, len(snap.Topologies))
	for _, t := range snap.Topologies {
		h := m.histories[t.ID]
		if h == nil {
			h = newHistory()
		}
		if kept[t.ID] = h; t.Metrics != nil {
			h.hear(t.Metrics, snap.At, snap.Clock.Virtual)
			moving = moving || !t.Metrics.Sampled && (h.moving || h.last != t.Metrics)
		}
	}
	m.histories = kept
	// A topology that falls silent sends no snapshot, and its rates must still fall to zero.
	if moving && !m.ticking && !snap.Clock.Virtual {
		m.ticking = true
		m.s.After(time.Second, func() { m.ticking = false; m.listen() })
	}
}

func (m *Screen) history() *history {
	if h := m.histories[m.top.ID]; h != nil {
		return h
	}
	return newHistory()
}

// View implements shell.Screen.
func (m *Screen) View(width, height int) []string {
	t, trouble := m.s.Theme, m.c.Trouble(width)
	area := views.Rect{Y: len(trouble), W: width, H: height - len(trouble)}
	if m.refresh(); m.top == nil {
		text := "Nothing runs on this cluster yet.\n\n" + t.Key.Render("s") + " submits the draft, and its tuples then show here."
		return append(trouble, views.Pane{Title: "Run"}.Draw(t, pane.Message(t, text, max(width-4, 1), area.H-2), width, area.H)...)
	}
	return append(trouble, m.Draw(area, m.layout)...)
}

func (m *Screen) layout(area views.Rect) []string {
	_, drawn := m.flow.Layout.Size()
	if area.H < 20 {
		top, bottom := area.CutTop(min(max(len(m.parts)+3, 6), area.H/2))
		if m.graph.Focused() {
			top, bottom = area.CutTop(min(max(drawn+2, top.H), area.H-5))
		}
		return slices.Concat(pane.Place(top, m.components, m.graph), pane.Place(bottom, m.tasks, m.tuples, m.logs, m.timeline))
	}
	if area.W < 140 || area.H < 36 {
		top, rest := area.CutTop(min(drawn+2, max(area.H/3, 6)))
		if m.graph.Focused() && drawn+2 > top.H {
			top, rest = area.CutTop(min(drawn+2, area.H-6))
			return slices.Concat(pane.Place(top, m.graph), pane.Place(rest, m.components))
		}
		middle, bottom := rest.CutTop(min(len(m.parts)+3, rest.H/2))
		return slices.Concat(pane.Place(top, m.graph), pane.Place(middle, m.components), pane.Place(bottom, m.tasks, m.tuples, m.logs, m.timeline))
	}
	top, rest := area.CutTop(min(drawn+4, area.H/3))
	middle, bottom := rest.CutTop(min(len(m.parts)+3, rest.H/3))
	upper, lower := bottom.CutTop(bottom.H * 3 / 5)
	tasks, tuples := upper.CutLeft(area.W / 2)
	logs, timeline := lower.CutLeft(area.W / 2)
	return slices.Concat(
		pane.Place(top, m.graph), pane.Place(middle, m.components),
		views.Beside(pane.Place(tasks, m.tasks), pane.Place(tuples, m.tuples)),
		views.Beside(pane.Place(logs, m.logs), pane.Place(timeline, m.timeline)),
	)
}

// Actions implements shell.Screen.
func (m *Screen) Actions() []shell.Action {
	none := m.c.NoTopology()
	_, notOurs := m.c.Lab()
	inside, part := cmp.Or(none, notOurs), m.selected()
	edge, hasEdge := m.selectedEdge()
	focused := func(p *pane.Pane) shell.Rank {
		if p.Focused() {
			return shell.Always
		}
		return 0
	}
	freeze := "freeze"
	if m.frozen != nil {
		freeze = "unfreeze"
	}
	return slices.Concat(m.c.ClockActions(), []shell.Action{
		m.againAction(),
		{
			Keys: []string{"e"}, Label: "edge", Help: "Sample the tuples and hot keys on an edge of the selected component; again for its next edge.", Footer: shell.Often,
			Disabled: cmp.Or(inside, shell.Unless(!hasEdge, "this component has no edge")), Run: m.nextEdge,
		},
		{Keys: []string{"f"}, Label: freeze, Help: "Hold the sampled tuples still, or let them flow again.", Footer: focused(m.tuples), Disabled: inside, Run: m.toggleFreeze},
		{
			Keys: []string{"w"}, Label: "which task?", Help: "Type a key, and see which task gets it and why.", Footer: focused(m.tuples),
			Disabled: cmp.Or(inside, shell.Unless(!edge.Grouping.Keyed(), "select a bolt that groups by fields or partial_key")), Run: func() { m.askKey(edge) },
		},
		{Keys: []string{"t"}, Label: "trace", Help: "Follow tuple trees: each hop, the acker's XOR, and why one failed.", Footer: shell.Often, Disabled: inside, Run: m.openTraces},
		{Keys: []string{"T"}, Label: "stop tracing", Help: "Stop following tuple trees.", Footer: shell.IfRoom, Disabled: shell.Unless(!m.prober.tracing, "nothing is being traced"), Run: func() { m.prober.tracing = false }},
		{Keys: []string{"i"}, Label: "advice", Help: "Name the bottleneck, skew or a harmful pending cap, and try a remedy in virtual time.", Footer: shell.Often, Disabled: none, Run: m.openAdvice},
		{Keys: []string{"enter"}, Label: "open", Help: "Go to the component's tasks, or show the selected line in full.", Run: m.Focus().Enter},
		{
			Keys: []string{"o"}, Label: "other topology", Help: "Choose the topology to watch.", Footer: shell.Often,
			Disabled: shell.Unless(len(m.s.Snapshot.Topologies) < 2, "no other runs here"), Run: m.c.ChooseTopology,
		},
	}, m.c.FaultActions(control.Aim{Component: part.ID}), m.c.TopologyActions(), m.PaneActions())
}
