package build

import (
	"stormtui/tui/internal/pane"
	"stormtui/views"
)

// View implements ui.Screen.
func (b *Screen) View() string {
	area := views.Rect{W: b.s.Width, H: b.s.Height}
	if b.form != nil {
		return b.DrawAround(b.panes.inspector, area, b.arrangeForm)
	}
	return b.Draw(area, b.arrange)
}

// arrange stacks the panes, since graphs are wide. The text sits beside the
// inspector where there is room, and otherwise shares its place.
func (b *Screen) arrange(all views.Rect) string {
	p := b.panes
	most := max(5, all.H/4)
	if p.problems.Focused() {
		most = all.H / 2
	}
	upper, problems := all.CutTop(all.H - min(b.problemsHeight(all.W, most), most))
	graphHeight := max(min(b.graphHeight()+2, upper.H*2/3), all.H/6*2)
	if p.inspector.Focused() || p.text.Focused() {
		graphHeight = min(graphHeight, max(all.H/6*2, 6))
	}
	top, middle := upper.CutTop(min(graphHeight, upper.H-3))
	if all.W < 110 {
		shown := p.inspector
		if p.text.Focused() {
			shown = p.text
		}
		return views.Stack(pane.Place(top, p.graph), pane.Place(middle, shown), pane.Place(problems, p.problems))
	}
	left, right := middle.CutLeft(all.W / 2)
	return views.Stack(pane.Place(top, p.graph), views.Beside(pane.Place(left, p.inspector), pane.Place(right, p.text)), pane.Place(problems, p.problems))
}

func (b *Screen) arrangeForm(all views.Rect) string {
	top, rest := all.CutTop(min(b.graphHeight()+2, all.H/3))
	return views.Stack(pane.Place(top, b.panes.graph), pane.Place(rest, b.panes.inspector))
}
