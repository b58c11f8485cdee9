package pane

import (
	"encoding/csv"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/topology"
	"stormtui/tui/internal/ui"
	"stormtui/views"
)

// mostCopied is the text that fits the 100,000 bytes of base64 that most terminals take.
const mostCopied = 74_000

// copyRows puts rows on the clipboard as a spreadsheet pastes them.
func copyRows(fields []string, rows []Row) tea.Cmd {
	names, _ := topology.Strings(fields...).AsList()
	text := tabbed(names)
	copied := 0
	for _, r := range rows {
		line := tabbed(r.Values)
		if len(text)+len(line) > mostCopied {
			break
		}
		text += line
		copied++
	}
	said := ui.Say("Copied " + views.Plural(copied, "row") + ", if the terminal allows that")
	if copied < len(rows) {
		said = ui.Warn(fmt.Sprintf("Copied %s of %s, which is all that a terminal takes", views.Count(copied), views.Plural(len(rows), "row")))
	}
	return tea.Batch(ui.Send(ui.CopyMsg(text)), said)
}

// tabbed returns a line of values. Text that a spreadsheet would take for a formula stays text.
func tabbed(values []topology.Value) string {
	cells := make([]string, len(values))
	for i, v := range values {
		if !v.IsNull() {
			cells[i] = v.String()
		}
		if start := strings.TrimSpace(cells[i]); !views.IsNumber(v) && start != "" && strings.ContainsAny(start[:1], "=+-@") {
			cells[i] = "'" + cells[i]
		}
	}
	var line strings.Builder
	w := csv.NewWriter(&line)
	w.Comma = '\t'
	_ = w.WriteAll([][]string{cells}) // a strings.Builder cannot fail
	return line.String()
}
