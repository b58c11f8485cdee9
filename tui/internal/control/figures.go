package control

import (
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/live"
)

func figuresAction(s ui.State, t *cluster.Topology) ui.Action {
	disabled := s.NoTopology()
	switch {
	case disabled != "":
	case s.Snapshot.Kind != cluster.Storm:
		disabled = "only Storm keeps figures by time window"
	case t.Metrics == nil:
		disabled = "no figures yet"
	}
	return ui.Action{
		Keys: []string{"F"}, Label: "figures", Help: "Show Storm's figures for a time window, with transferred and process latency.",
		Footer: ui.Often, Disabled: disabled, Run: func() tea.Cmd { return showFigures(t, cluster.TenMinutes) },
	}
}

func showFigures(top *cluster.Topology, window cluster.Window) tea.Cmd {
	dialog := &widget.Text{
		Title: top.Name + ": " + live.WindowText(window), Width: 110,
		Lines: func(t *themes.Theme, width int) []string { return figuresTable(t, top.Metrics.Over(window), width) },
	}
	for i, w := range cluster.Windows {
		dialog.Options = append(dialog.Options, widget.Option{Key: strconv.Itoa(i + 1), Label: string(w), Run: func() tea.Cmd { return showFigures(top, w) }})
	}
	return ui.Open(dialog)
}

func figuresTable(t *themes.Theme, m *cluster.Metrics, width int) []string {
	columns := []views.Column{{Title: "component", Flex: true, Width: 9}}
	for _, title := range []string{"emitted", "transferred", "executed", "acked", "failed", "latency", "process"} {
		columns = append(columns, views.Column{Title: title, Right: true, Optional: title == "executed"})
	}
	table := views.Table{Columns: columns, Rows: len(m.Components), Cursor: -1, Cells: func(i int) []string {
		c := m.Components[i]
		return []string{
			live.Name(t, c.ID, c.Type), live.Number(t, c.Emitted), live.Number(t, c.Transferred), live.Number(t, c.Executed),
			live.Number(t, c.Acked), live.Failures(t, c.Failed), live.Latency(t, c.Mean), live.Latency(t, c.Process),
		}
	}}
	return table.Draw(t, width, len(m.Components)+views.HeadingRows(columns))
}
