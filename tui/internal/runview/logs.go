package runview

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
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

func (m *Screen) aboutLogs() (string, pane.Content) {
	content := pane.Content{Empty: "No errors, and nothing logged."}
	if n := len(m.top.Errors); n > 0 {
		content.Note = m.s.Theme.Error.Render(views.Plural(n, "recorded error"))
	}
	return m.top.ID, content
}

// logBadge tells, while the pane is hidden, that there is something to read.
func (m *Screen) logBadge() string {
	t := m.s.Theme
	switch {
	case len(m.top.Errors) > 0:
		return t.Error.Render(" " + themes.GlyphError + " " + views.Count(len(m.top.Errors)))
	case m.top.Metrics != nil && len(m.top.Metrics.Logs) > 0:
		return t.Accent.Render(" " + views.Count(len(m.top.Metrics.Logs)))
	}
	return ""
}

func (m *Screen) logEntries() []pane.Entry {
	t, rows := m.s.Theme, logRows(m.top)
	entries := make([]pane.Entry, len(rows))
	for i, l := range rows {
		style, speaker := t.Muted, live.Speaker(l.Component, l.Task)
		switch l.Level {
		case "error":
			style = t.Error
		case "warn", "warning":
			style = t.Warning
		}
		entries[i] = pane.Entry{
			Head: []string{t.Faint.Render(live.Stamp(m.s.Snapshot, l.At)), style.Render(views.Clean(l.Level)), views.Truncate(speaker, 24)},
			Text: views.Clean(l.Text),
			Open: func() tea.Cmd {
				return ui.Open(&widget.Text{Title: speaker + ": " + l.Level, Body: l.Text, Width: 120})
			},
		}
	}
	return entries
}
