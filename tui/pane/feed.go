package pane

import (
	"slices"

	"stormtui/engine/cluster"
	"stormtui/tui/shell"
	"stormtui/tui/widget"
	"stormtui/views"
	"stormtui/views/live"
)

// Follow is SetItems for a list that grows at its end: the cursor stays on the
// newest item until it is moved off it.
func (p *Pane) Follow(n int, text func(item int) string) {
	atEnd := p.List.Cursor >= p.List.Len()-1
	if p.List.SetItems(n, text); atEnd {
		p.List.Move(n)
	}
}

// Timeline returns a pane of the cluster's events that keep accepts.
func Timeline(s *shell.Session, keep func(cluster.Event) bool) *Pane {
	var events []cluster.Event
	p := &Pane{Name: "Timeline"}
	p.Draw = func() []string {
		events = slices.DeleteFunc(slices.Clone(s.Snapshot.Events), func(e cluster.Event) bool { return !keep(e) })
		p.Follow(len(events), func(i int) string { return string(events[i].Kind) + " " + events[i].Topology + " " + events[i].Text })
		return p.Table(Content{
			Empty: "Nothing has happened yet.", Quiet: true,
			Columns: []views.Column{{}, {Optional: true, Width: 10}, {Flex: true, Width: 44}},
			Cells:   func(i int) []string { return live.EventCells(s.Theme, s.Snapshot, events[i]) },
		})
	}
	p.Enter = func() {
		if i, ok := p.List.Selected(); ok {
			s.Open(&widget.Text{Title: string(events[i].Kind) + " at " + live.Stamp(s.Snapshot, events[i].At), Body: events[i].Text})
		}
	}
	return p
}
