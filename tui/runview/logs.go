package runview

import (
	"slices"

	"stormtui/engine/cluster"
	"stormtui/tui/pane"
	"stormtui/tui/widget"
	"stormtui/views"
	"stormtui/views/live"
)

// logRows merges the recorded errors into the log.
func logRows(t *cluster.Topology) []cluster.LogLine {
	var rows []cluster.LogLine
	if t.Metrics != nil {
		rows = slices.Clone(t.Metrics.Logs)
	}
	for _, e := range t.Errors {
		said := slices.ContainsFunc(rows, func(l cluster.LogLine) bool { return l.Task == e.Task && l.Text == e.Message })
		if !said {
			rows = append(rows, cluster.LogLine{At: e.At, Level: "error", Component: e.Component, Task: e.Task, Text: e.Message})
		}
	}
	slices.SortStableFunc(rows, func(a, b cluster.LogLine) int { return a.At.Compare(b.At) })
	return rows
}

func (m *Screen) drawLogs() []string {
	t, rows := m.s.Theme, logRows(m.top)
	m.log = rows
	m.logs.Follow(len(rows), func(i int) string { return rows[i].Level + " " + rows[i].Component + " " + rows[i].Text })
	note := ""
	if n := len(m.top.Errors); n > 0 {
		note = t.Error.Render(views.Plural(n, "recorded error"))
	}
	return m.logs.Table(pane.Content{
		Note: note, Empty: "No errors, and nothing logged.", Quiet: true,
		Columns: []views.Column{{Optional: true}, {}, {}, {Flex: true, Width: 40}},
		Cells: func(i int) []string {
			l, style := rows[i], t.Muted
			switch l.Level {
			case "error":
				style = t.Error
			case "warn", "warning":
				style = t.Warning
			}
			return []string{t.Faint.Render(live.Stamp(m.s.Snapshot, l.At)), style.Render(views.Clean(l.Level)), views.Truncate(live.Speaker(l.Component, l.Task), 24), views.Clean(l.Text)}
		},
	})
}

func (m *Screen) openLog() {
	if i, ok := m.logs.List.Selected(); ok {
		l := m.log[i]
		m.s.Open(&widget.Text{Title: live.Speaker(l.Component, l.Task) + ": " + l.Level, Body: l.Text, Width: 120})
	}
}
