package build

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/graph"
)

// drawOutline draws the graph as a list: each component with what it reads.
func (b *Screen) drawOutline() string {
	t := b.s.Theme
	return b.panes.graph.Table(pane.Content{
		Title: "Components", Note: b.summary(), Foot: b.verdict(), Columns: []views.Column{{Width: 1}, {}, {Optional: true}, {Flex: true}},
		Cells: func(i int) []string {
			n := &b.model.nodes[i]
			return []string{b.mark(n.worst), b.roleStyle(n.role).Render(n.name()), t.Muted.Render(n.detail()), b.sources(n)}
		},
	})
}

func (b *Screen) sources(n *node) string {
	if len(n.Inputs) == 0 {
		return b.s.Theme.Faint.Render(roleName(n.role))
	}
	parts := make([]string, len(n.resolved.Inputs))
	for i, in := range n.resolved.Inputs {
		parts[i] = views.Clean(in.From) + " " + b.s.Theme.Label.Render(graph.Label(in))
	}
	return b.s.Theme.Edge.Render("← ") + strings.Join(parts, ", ")
}

func (b *Screen) outlineText(i int) string {
	n := &b.model.nodes[i]
	return n.ID + " " + n.Kind + " " + roleName(n.role)
}

// jump picks a component by name.
func (b *Screen) jump() tea.Cmd {
	picker := &widget.Picker{Title: "Jump to", Start: b.selected}
	for i, n := range b.model.nodes {
		picker.Items = append(picker.Items, widget.Item{
			Label: n.ID, Detail: roleName(n.role) + " · " + n.detail(), Pick: ui.Local(func() { b.selectNode(i) }),
		})
	}
	return ui.Open(picker)
}
