package clusterview

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/account"
	"stormtui/views/live"
)

// slotRow is a supervisor, when its port is 0, or one of its slots.
type slotRow struct {
	slot cluster.Slot
	// supervisor is nil for one that is lost while workers are still assigned to it.
	supervisor *cluster.Supervisor
	// topology is nil for a free slot.
	topology *cluster.Topology
	worker   int
}

// slotRows lists free slots too when all would fit in height.
func slotRows(snap *cluster.Snapshot, height int) []slotRow {
	byHost := map[string][]slotRow{}
	var hosts []slotRow
	for i := range snap.Supervisors {
		s := &snap.Supervisors[i]
		hosts, byHost[s.Host] = append(hosts, slotRow{slot: cluster.Slot{Host: s.Host}, supervisor: s}), []slotRow{}
	}
	count := 0
	for _, t := range snap.Topologies {
		for i, w := range t.Plan.Workers {
			if byHost[w.Host] == nil {
				hosts = slices.Insert(hosts, 0, slotRow{slot: cluster.Slot{Host: w.Host}}) // where it cannot be missed
			}
			byHost[w.Host] = append(byHost[w.Host], slotRow{slot: w.Slot, topology: t, worker: i})
			count++
		}
	}
	free, _ := snap.Slots()
	var rows []slotRow
	for _, host := range hosts {
		slots := byHost[host.slot.Host]
		if host.supervisor != nil && len(hosts)+count+free <= height {
			for _, port := range host.supervisor.Free {
				slots = append(slots, slotRow{slot: cluster.Slot{Host: host.slot.Host, Port: port}})
			}
		}
		slices.SortFunc(slots, func(a, b slotRow) int { return cmp.Compare(uint32(a.slot.Port), uint32(b.slot.Port)) }) // unknown ports last
		rows = append(append(rows, host), slots...)
	}
	return rows
}

func (m *Screen) selectedSlot() (slotRow, bool) {
	if i, ok := m.slots.List.Selected(); ok {
		return m.slotRows[i], true
	}
	return slotRow{}, false
}

func (m *Screen) drawSlots() string {
	rows := slotRows(m.snapshot, m.slots.At.Inner().H)
	m.slotRows = rows
	m.slots.List.SetItems(len(rows), func(i int) string {
		if t := rows[i].topology; t != nil {
			return rows[i].slot.String() + " " + t.Name + " " + account.Holds(t.Plan.Workers[rows[i].worker].Executors)
		}
		return rows[i].slot.String()
	})
	free, total := m.snapshot.Slots()
	return m.slots.Table(pane.Content{
		Note: fmt.Sprintf("%d of %s free", free, views.Plural(total, "slot")), Empty: "There is no supervisor.", Quiet: true,
		Columns: []views.Column{{}, {Width: 10}, {Flex: true}},
		Cells:   func(i int) []string { return m.slotCells(m.s.Theme, rows[i]) },
	})
}

func (m *Screen) slotCells(t *themes.Theme, row slotRow) []string {
	host, port := t.Strong.Render(views.Truncate(views.Clean(row.slot.Host), 24)), "  :"+row.slot.PortText()
	if m.slots.List.Filter() != "" {
		port = views.Clean(row.slot.String())
	}
	switch {
	case row.supervisor != nil:
		s := row.supervisor
		room := t.Muted.Render(fmt.Sprintf("%d of %d free", len(s.Free), len(s.Ports)))
		if m.snapshot.CountsResources() { // the squares tell of the slots
			room = live.Resources(t, *s)
		}
		return []string{host, live.Slots(t, *s), room}
	case row.slot.Port == 0:
		return []string{host, t.Error.Render(themes.GlyphError + " lost"), t.Muted.Render("its tasks wait for the monitor")}
	case row.topology == nil:
		return []string{t.Faint.Render(port), t.Faint.Render("free")}
	}
	w := row.topology.Plan.Workers[row.worker]
	owner := ""
	if len(m.snapshot.Topologies) > 1 {
		owner = live.Tint(t, row.topology.Name).Render(views.Clean(row.topology.Name)) + "  "
	}
	const beforeTasks = 23 // the marker, the port and the phase
	tasks := account.HoldsWithin(w.Executors, max(m.slots.At.Inner().W-beforeTasks-views.Width(owner), 20))
	if m.newWorkers.Is(keyOf(row.topology, w)) {
		tasks = t.Fresh.Render(tasks)
	}
	return []string{port, live.Phase(t, row.topology.Workers[row.worker].Phase), owner + tasks}
}

func (m *Screen) openWorker() tea.Cmd {
	row, ok := m.selectedSlot()
	if !ok || row.topology == nil {
		return nil
	}
	snap, state := m.snapshot, row.topology.Workers[row.worker]
	facts := []cluster.Fact{{Label: "topology", Text: row.topology.ID}, {Label: "state", Text: string(state.Phase)}}
	if !state.Started.IsZero() {
		facts = append(facts, cluster.Fact{Label: "started", Text: live.Stamp(snap, state.Started)})
	}
	if !state.LastBeat.IsZero() {
		facts = append(facts, cluster.Fact{Label: "last heartbeat", Text: live.Stamp(snap, state.LastBeat)})
	}
	facts = append(facts, cluster.Fact{Label: "tasks", Text: account.Holds(row.topology.Plan.Workers[row.worker].Executors)})
	return tea.Batch(control.Watch(row.topology.Name), ui.Open(&widget.Text{
		Title: "Worker " + row.slot.String(),
		Lines: func(t *themes.Theme, width int) []string { return account.Facts(t, facts, width) },
	}))
}
