package storeview

import (
	"strings"

	"stormtui/views"
)

// drawGuide says what each node at the top of the trees is for, with the selected one's in view.
func (m *Screen) drawGuide(at views.Rect) string {
	if at.W == 0 {
		return ""
	}
	t, inner := m.s.Theme, at.Inner()
	selected, _ := m.selected()
	var lines []string
	top := 0
	for _, r := range m.rows {
		about := purpose(r.path)
		if r.depth != 1 || about == "" {
			continue
		}
		name, style := t.Label, t.Muted
		within := strings.HasPrefix(selected.path+"/", r.path+"/")
		if within {
			name, style = t.Key, t.Text
		}
		const nameWidth = 17
		lines = append(lines, views.Hang(name.Render(views.Fit(views.Clean(r.node.Name()), nameWidth)), style.Render(about), inner.W)...)
		if within {
			top = max(len(lines)-inner.H, 0)
		}
	}
	return views.Pane{Title: "What the nodes are for", Top: top, Total: len(lines)}.Draw(t, lines[top:], at.W, at.H)
}
