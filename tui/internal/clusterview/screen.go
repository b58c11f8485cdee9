// Package clusterview is the Cluster screen: topologies, supervisors, workers
// and tasks. It serves the application and is not a stable API.
package clusterview

import (
	"cmp"
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/shell"
	"stormtui/views"
	"stormtui/views/live"
)

// Screen shows the current cluster.
type Screen struct {
	*pane.Set
	s *shell.Session
	c *control.Control

	topologies, slots, tasks, timeline *pane.Pane

	// snapshot is the one that the rows were made from.
	snapshot *cluster.Snapshot
	// cursor is the topology that was selected when last drawn.
	cursor   int
	slotRows []slotRow
	table    taskTable
	reasons  control.Reasons

	newTopologies pane.Fresh[string]
	newWorkers    pane.Fresh[workerKey]
}

// workerKey differs whenever a slot gets other work.
type workerKey struct {
	topology           string
	slot               cluster.Slot
	first, last, count int
}

func keyOf(t *cluster.Topology, w cluster.Worker) workerKey {
	key := workerKey{topology: t.ID, slot: w.Slot, count: len(w.Executors)}
	if key.count > 0 {
		key.first, key.last = w.Executors[0].First, w.Executors[key.count-1].Last
	}
	return key
}

// New returns the screen.
func New(s *shell.Session, c *control.Control) *Screen {
	m := &Screen{s: s, c: c}
	m.topologies = &pane.Pane{Name: "Topologies", Draw: m.drawTopologies, Enter: func() { s.Show(control.RunScreen) }}
	m.slots = &pane.Pane{Name: "Supervisors", Draw: m.drawSlots, Enter: m.openWorker}
	m.tasks = &pane.Pane{Name: "Tasks", Draw: m.drawTasks, Enter: m.explainTask}
	m.timeline = pane.Timeline(s, func() string { return "" })
	m.Set = pane.NewSet(s, m.topologies, m.slots, m.tasks, m.timeline)
	s.OnUpdate(m.followCursor)
	return m
}

// followCursor selects the topology under the cursor, once the user has moved it.
func (m *Screen) followCursor() {
	if i, ok := m.topologies.List.Selected(); ok && m.snapshot != nil && i != m.cursor {
		m.cursor = i
		m.c.Select(m.snapshot.Topologies[i].Name)
	}
}

// refresh makes the rows, only while the screen is in view.
func (m *Screen) refresh() {
	snap := m.s.Snapshot
	if snap != m.snapshot {
		m.snapshot = snap
		m.topologies.List.SetItems(len(snap.Topologies), func(i int) string {
			t := snap.Topologies[i]
			return t.Name + " " + string(t.Status) + " " + t.Owner
		})
		m.newTopologies.Begin()
		m.newWorkers.Begin()
		for _, t := range snap.Topologies {
			m.newTopologies.See(t.ID)
			for _, w := range t.Plan.Workers {
				m.newWorkers.See(keyOf(t, w))
			}
		}
		m.newTopologies.End(m.s)
		m.newWorkers.End(m.s)
	}
	m.topologies.List.Select(max(slices.Index(snap.Topologies, m.c.Topology()), 0))
	if i, ok := m.topologies.List.Selected(); ok {
		m.cursor = i
		m.c.Select(snap.Topologies[i].Name) // a filter may hide the one that was selected
	}
	m.table.refresh(m.c.Topology(), &m.tasks.List)
}

// View implements shell.Screen.
func (m *Screen) View(width, height int) []string {
	m.refresh()
	trouble := m.c.Trouble(width)
	return append(trouble, m.Draw(views.Rect{Y: len(trouble), W: width, H: height - len(trouble)}, m.layout)...)
}

func (m *Screen) layout(area views.Rect) []string {
	top, rest := area.CutTop(min(max(len(m.snapshot.Topologies), 1)+3, area.H/3))
	wanted := len(m.snapshot.Supervisors) + 2
	for _, t := range m.snapshot.Topologies {
		wanted += len(t.Plan.Workers)
	}
	if area.W < 140 || area.H < 30 {
		most := rest.H / 2
		if m.slots.Focused() {
			most = rest.H - 5
		}
		middle, bottom := rest.CutTop(min(max(wanted, 3), most))
		return slices.Concat(pane.Place(top, m.topologies), pane.Place(middle, m.slots), pane.Place(bottom, m.tasks, m.timeline))
	}
	free, _ := m.snapshot.Slots()
	left, right := rest.CutLeft(rest.W * 11 / 20)
	slots, timeline := left.CutTop(min(max(wanted+free, 10), left.H*3/5))
	tasks, why := right.CutTop(min(max(len(m.table.rows)+3, slots.H), right.H*2/3))
	placement := m.drawPlacement(timeline.W, timeline.H/2)
	_, timeline = timeline.CutTop(len(placement))
	return slices.Concat(pane.Place(top, m.topologies), views.Beside(
		slices.Concat(pane.Place(slots, m.slots), placement, pane.Place(timeline, m.timeline)),
		slices.Concat(pane.Place(tasks, m.tasks), m.drawWhy(why)),
	))
}

func (m *Screen) drawTopologies() []string {
	t, snap := m.s.Theme, m.snapshot
	note := live.Clock(t, snap)
	if snap.Kind == cluster.ZooKeeper && snap.Host.Name != "" {
		note = "host: " + views.Clean(snap.Host.Name) + shell.Unless(snap.Host.Self, " (this workbench)")
	}
	remarkWidth := 22
	for _, top := range snap.Topologies {
		remarkWidth = max(remarkWidth, min(views.Width(top.Trouble), m.topologies.At.W/2))
	}
	return m.topologies.Table(pane.Content{
		Note: cmp.Or(note, shell.Unless(m.c.Locked() != "" && snap.Kind == cluster.Storm, "read-only")), Empty: "Nothing runs here yet. " + t.Key.Render("s") + " submits the draft.",
		Columns: []views.Column{
			{Title: "name"}, {Title: "status"}, {Title: "tasks", Right: true}, {Title: "workers", Right: true}, {Title: "up", Right: true, Width: 6, Optional: true},
			{Title: "owner", Optional: true}, {Title: "rules", Optional: true},
			{Title: "acked", Right: true, Width: 11, Optional: true}, {Title: "failed", Right: true, Width: 7, Optional: true},
			{Title: "latency", Right: true, Width: 8, Optional: true}, {Title: " ", Flex: true, Width: remarkWidth},
		},
		Cells: func(i int) []string {
			top := snap.Topologies[i]
			name, remark := live.Tint(t, top.Name), t.Faint.Render(views.Clean(top.ID))
			if m.newTopologies.Is(top.ID) {
				name = t.Fresh
			}
			switch {
			case top.Trouble != "":
				remark = t.Warning.Render(views.Clean(top.Trouble))
			case top.Metrics != nil && top.Metrics.Finished:
				remark = t.OK.Render(themes.GlyphOK + " its input has ended")
			}
			trees := spoutTotals(top)
			return []string{
				name.Render(views.Truncate(views.Clean(top.Name), 28)), live.Status(t, top, snap.At), views.Count(len(top.Plan.Tasks)),
				views.Count(len(top.Plan.Workers)), live.Age(snap.At.Sub(top.Launched)), views.Truncate(views.Clean(top.Owner), 16), views.Clean(top.Rules),
				live.Number(t, trees.Acked), live.Failures(t, trees.Failed), live.Latency(t, trees.Mean), remark,
			}
		},
	})
}

// spoutTotals counts a topology's tuple trees, with the latency of its slowest spout.
func spoutTotals(t *cluster.Topology) (sum cluster.Counts) {
	if t.Metrics == nil {
		return sum
	}
	for _, c := range t.Metrics.Components {
		if c.Type != topology.Bolt && !live.IsSystem(c.ID) {
			sum.Acked, sum.Failed, sum.Mean = sum.Acked+c.Acked, sum.Failed+c.Failed, max(sum.Mean, c.Mean)
		}
	}
	return sum
}

func (m *Screen) drawWhy(at views.Rect) []string {
	t, inner := m.s.Theme, at.Inner()
	lines := pane.Message(t, "Each task's place is explained here.", inner.W, inner.H)
	frame := views.Pane{Title: "Why here?"}
	if row, ok := m.selectedTask(); ok {
		top := m.table.of
		if lines = m.reasons.Lines(m.s, top.Explainer, top.Plan, row.ID, inner.W); len(lines) > inner.H {
			frame.Foot = "w shows all of it"
		}
	}
	return frame.Draw(t, lines, at.W, at.H)
}

// Actions implements shell.Screen.
func (m *Screen) Actions() []shell.Action {
	cannotExplain := m.c.NoTopology()
	if top := m.c.Topology(); top != nil {
		cannotExplain = control.CannotReplay(top.Explainer)
	}
	return slices.Concat(m.c.ClockActions(), []shell.Action{
		{Keys: []string{"enter"}, Label: "open", Help: "Watch the topology run, list the worker's tasks, or explain the task.", Footer: shell.IfRoom, Run: m.Focus().Enter},
		{Keys: []string{"w"}, Label: "why here?", Help: "Replay the assignment from the selected task, with the candidates and the criterion that decided.", Footer: shell.Often, Disabled: cannotExplain, Run: m.explainTask},
	}, m.c.TopologyActions(), m.c.FaultActions(m.aim()), []shell.Action{
		{Keys: []string{"o"}, Label: "sort", Help: "Sort the tasks by the next column.", Footer: shell.IfRoom, Run: func() { m.sortTasks(1, false) }},
		{Keys: []string{"O"}, Label: "reverse", Help: "Reverse the order of the tasks.", Run: func() { m.sortTasks(0, true) }},
	}, m.PaneActions())
}

func (m *Screen) aim() control.Aim {
	if row, ok := m.selectedSlot(); ok && m.slots.Focused() {
		return control.Aim{Slot: row.slot}
	}
	row, _ := m.selectedTask()
	return control.Aim{Slot: m.table.slotOf(row), Component: row.Component}
}
