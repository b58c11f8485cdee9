// Package runview is the Run screen: a topology's tuples as they flow.
// It serves the application and is not a stable API.
package runview

import (
	"cmp"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/submit"
	"stormtui/tui/internal/ui"
	"stormtui/views"
)

// Screen shows the selected topology running.
type Screen struct {
	*pane.Set
	s ui.State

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
	rerun string
}

// New returns the screen.
func New() *Screen {
	m := &Screen{}
	m.components = &pane.Pane{Name: "Components", Draw: m.drawComponents, Enter: ui.Local(func() { m.SetFocus(m.tasks) })}
	m.graph = &pane.Pane{Name: "Graph", Draw: m.drawGraph, Key: m.graphKey, Mouse: m.graphMouse, Scrolls: true}
	m.tasks = &pane.Pane{Name: "Tasks", Draw: m.drawTasks}
	m.tuples = &pane.Pane{Name: "Tuples", Draw: m.drawTuples, Enter: m.openSample}
	m.logs = pane.Feed(&m.s, "Logs", m.aboutLogs, m.logEntries)
	m.logs.Badge = m.logBadge
	m.timeline = pane.Timeline(&m.s, func() string { return m.top.Name })
	m.Set = pane.NewSet(m.components, m.tasks, m.tuples, m.logs, m.timeline, m.graph)
	return m
}

// tickMsg takes a reading though no snapshot has come.
type tickMsg struct{}

// Update implements ui.Screen.
func (m *Screen) Update(msg tea.Msg) tea.Cmd {
	cmds := []tea.Cmd{m.Set.Update(msg)}
	switch msg := msg.(type) {
	case ui.State:
		was := m.s
		m.s = msg
		m.refresh()
		if msg.Snapshot != was.Snapshot {
			cmds = append(cmds, m.listen())
		}
		if msg.Screen == ui.RunScreen && (was.Screen != ui.RunScreen || msg.Component != was.Component) {
			m.selectID(msg.Component)
		}
	case tickMsg:
		m.ticking = false
		cmds = append(cmds, m.listen())
	case probedMsg:
		m.prober.busy = false
	case submit.ResubmittedMsg:
		m.rerun = string(msg)
	case tea.KeyMsg, tea.MouseMsg:
		cmds = append(cmds, ui.Select(cmp.Or(m.selected().ID, m.s.Component)))
	}
	return tea.Batch(append(cmds, m.probe())...)
}

func (m *Screen) selectID(id string) {
	if i := slices.IndexFunc(m.parts, func(p part) bool { return p.ID == id }); i >= 0 {
		m.components.List.Select(i)
	}
}

// listen keeps every topology's rates, so that they are there when looked at.
func (m *Screen) listen() tea.Cmd {
	snap, moving := m.s.Snapshot, false
	kept := make(map[string]*history, len(snap.Topologies))
	for _, t := range snap.Topologies {
		h := m.histories[t.ID]
		if h == nil {
			h = newHistory()
		}
		kept[t.ID] = h
		if t.Metrics != nil {
			h.hear(t.Metrics, snap.At, snap.Clock.Virtual)
			moving = moving || !t.Metrics.Sampled && (h.moving || h.last != t.Metrics)
		}
	}
	m.histories = kept
	// A topology that falls silent sends no snapshot, and its rates must still fall to zero.
	if moving && !m.ticking && !snap.Clock.Virtual {
		m.ticking = true
		return ui.After(time.Second, tickMsg{})
	}
	return nil
}

func (m *Screen) history() *history {
	if h := m.histories[m.top.ID]; h != nil {
		return h
	}
	return newHistory()
}

// View implements ui.Screen.
func (m *Screen) View() string {
	return control.UnderTrouble(m.s, func(area views.Rect) string {
		if m.top != nil {
			return m.Draw(area, m.layout)
		}
		t := m.s.Theme
		text := "Nothing runs on this cluster yet.\n\n" + t.Key.Render("s") + " submits the draft, and its tuples then show here."
		return views.Pane{Title: "Run"}.Draw(t, pane.Message(t, text, area.Inner().W, area.Inner().H), area.W, area.H)
	})
}

func (m *Screen) layout(area views.Rect) string {
	_, drawn := m.flow.Layout.Size()
	if area.H < 20 {
		top, bottom := area.CutTop(min(max(len(m.parts)+3, 6), area.H/2))
		if m.graph.Focused() {
			top, bottom = area.CutTop(min(max(drawn+2, top.H), area.H-5))
		}
		return views.Stack(pane.Place(top, m.components, m.graph), pane.Place(bottom, m.tasks, m.tuples, m.logs, m.timeline))
	}
	if area.W < 140 || area.H < 36 {
		top, rest := area.CutTop(min(drawn+2, max(area.H/3, 6)))
		if m.graph.Focused() && drawn+2 > top.H {
			top, rest = area.CutTop(min(drawn+2, area.H-6))
			return views.Stack(pane.Place(top, m.graph), pane.Place(rest, m.components))
		}
		middle, bottom := rest.CutTop(min(len(m.parts)+3, rest.H/2))
		return views.Stack(pane.Place(top, m.graph), pane.Place(middle, m.components), pane.Place(bottom, m.tasks, m.tuples, m.logs, m.timeline))
	}
	top, rest := area.CutTop(min(drawn+4, area.H/3))
	middle, bottom := rest.CutTop(min(len(m.parts)+3, rest.H/3))
	upper, lower := bottom.CutTop(bottom.H * 3 / 5)
	tasks, tuples := upper.CutLeft(area.W / 2)
	logs, timeline := lower.CutLeft(area.W / 2)
	return views.Stack(
		pane.Place(top, m.graph), pane.Place(middle, m.components),
		views.Beside(pane.Place(tasks, m.tasks), pane.Place(tuples, m.tuples)),
		views.Beside(pane.Place(logs, m.logs), pane.Place(timeline, m.timeline)),
	)
}

// Actions implements ui.Screen.
func (m *Screen) Actions() []ui.Action {
	none := m.s.NoTopology()
	_, notOurs := m.s.Lab()
	inside, part := cmp.Or(none, notOurs), m.selected()
	edge, hasEdge := m.selectedEdge()
	focused := func(p *pane.Pane) ui.Rank {
		if p.Focused() {
			return ui.Always
		}
		return 0
	}
	freeze := "freeze"
	if m.frozen != nil {
		freeze = "unfreeze"
	}
	return slices.Concat(control.ClockActions(m.s), []ui.Action{
		m.againAction(),
		{
			Keys: []string{"e"}, Label: "edge", Help: "Sample the tuples and hot keys on an edge of the selected component; again for its next edge.", Footer: ui.Often,
			Disabled: cmp.Or(inside, ui.Unless(!hasEdge, "this component has no edge")), Run: ui.Local(m.nextEdge),
		},
		{Keys: []string{"f"}, Label: freeze, Help: "Hold the sampled tuples still, or let them flow again.", Footer: focused(m.tuples), Disabled: inside, Run: ui.Local(m.toggleFreeze)},
		{
			Keys: []string{"w"}, Label: "which task?", Help: "Type a key, and see which task gets it and why.", Footer: focused(m.tuples),
			Disabled: cmp.Or(inside, ui.Unless(!edge.Grouping.Keyed(), "select a bolt that groups by fields or partial_key")), Run: func() tea.Cmd { return m.askKey(edge) },
		},
		{Keys: []string{"t"}, Label: "trace", Help: "Follow tuple trees: each hop, the acker's XOR, and why one failed.", Footer: ui.Often, Disabled: inside, Run: m.openTraces},
		{Keys: []string{"T"}, Label: "stop tracing", Help: "Stop following tuple trees.", Footer: ui.IfRoom, Disabled: ui.Unless(!m.prober.tracing, "nothing is being traced"), Run: func() tea.Cmd {
			m.prober.tracing = false
			return m.probe()
		}},
		{Keys: []string{"i"}, Label: "advice", Help: "Name the bottleneck, skew or a harmful pending cap, and try a remedy in virtual time.", Footer: ui.Often, Disabled: none, Run: m.openAdvice},
		{Keys: []string{"enter"}, Label: "open", Help: "Go to the component's tasks, or show the selected line in full.", Run: m.Focus().Enter},
		{
			Keys: []string{"o"}, Label: "other topology", Help: "Choose the topology to watch.", Footer: ui.Often,
			Disabled: ui.Unless(len(m.s.Snapshot.Topologies) < 2, "no other runs here"), Run: func() tea.Cmd { return control.ChooseTopology(m.s) },
		},
	}, control.FaultActions(m.s, control.Aim{Component: part.ID}), control.TopologyActions(m.s), m.PaneActions())
}
