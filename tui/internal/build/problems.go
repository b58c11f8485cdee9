package build

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/tui/internal/draft"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// problemsView lists problems, each on as many lines as it needs.
type problemsView struct {
	// top is the first row drawn, and lineRows the row of each line drawn.
	top      int
	lineRows []int
}

func (b *Screen) problemsMouse(m tea.MouseMsg) tea.Cmd {
	list, rows := &b.panes.problems.List, b.problems.lineRows
	list.Move(widget.Wheel(m) / 3)
	line := m.Y - b.panes.problems.At.Inner().Y
	if !widget.Clicked(m) || line < 0 || line >= len(rows) {
		return nil
	}
	if rows[line] == list.Cursor {
		return b.enter()
	}
	list.Move(rows[line] - list.Cursor)
	return nil
}

func (b *Screen) problemText(i int) string {
	p := &b.s.Report.Problems[i]
	return string(p.Severity) + " " + p.Code + " " + p.Component + " " + p.Message
}

// problem returns the one under the cursor, or nil.
func (b *Screen) problem() *document.Problem {
	if i, ok := b.panes.problems.List.Selected(); ok {
		return &b.s.Report.Problems[i]
	}
	return nil
}

// firstProblem returns the one that a key would act on: that under the cursor
// in the Problems pane, and elsewhere the first that suits, the selected
// component's before others of its severity.
func (b *Screen) firstProblem(suits func(*document.Problem) bool) *document.Problem {
	if b.panes.problems.Focused() {
		if p := b.problem(); p != nil && suits(p) {
			return p
		}
		return nil
	}
	var first *document.Problem
	for i := range b.s.Report.Problems {
		switch p := &b.s.Report.Problems[i]; {
		case !suits(p):
		case first != nil && p.Severity != first.Severity:
			return first
		case b.model.owner(p) == b.selected:
			return p
		case first == nil:
			first = p
		}
	}
	return first
}

func fixable(p *document.Problem) bool   { return p.Fix != nil }
func ignorable(p *document.Problem) bool { return p.Severity == topology.Warning }

func (b *Screen) fix() tea.Cmd {
	p := b.firstProblem(fixable)
	return draft.Edit(p.Fix.Label, p.Fix.Edits, ui.Say("Fixed: "+p.Fix.Label))
}

func (b *Screen) ignore() tea.Cmd {
	p := b.firstProblem(ignorable)
	path, codes, where := document.Path{"ignore"}, b.s.Doc.Topology().Ignore, "the topology"
	if i := b.model.owner(p); i >= 0 {
		n := &b.model.nodes[i]
		path, codes, where = n.path.Key("ignore"), n.Ignore, n.ID
	}
	edit := document.Set(path, topology.Strings(append(slices.Clone(codes), p.Code)...))
	return draft.Edit("ignore "+p.Code, []document.Edit{edit}, ui.Say("Ignoring "+p.Code+" on "+where))
}

// nextProblem goes to the Problems pane, and from there on round the list.
func (b *Screen) nextProblem(by int) {
	if list := &b.panes.problems.List; b.panes.problems.Focused() && list.Len() > 0 {
		list.Move((list.Cursor+by+list.Len())%list.Len() - list.Cursor)
	}
	b.SetFocus(b.panes.problems)
	b.followList()
}

// openProblem opens the form in which a problem can be fixed.
func (b *Screen) openProblem(p *document.Problem) tea.Cmd {
	path := p.Path
	if i := b.model.owner(p); i >= 0 {
		n := &b.model.nodes[i]
		if !path.Within(n.path) {
			path = n.path
		}
		at := path[len(n.path):]
		if len(at) > 1 && at[0] == "conf" {
			return b.editConf(n, at[1])
		}
		return b.editComponent(n, at)
	}
	switch {
	case len(path) > 1 && path[0] == "conf":
		return b.editConf(nil, path[1])
	case b.s.Report.Unreadable && len(b.model.nodes) == 0:
		return b.openEditor()
	}
	b.showTopology()
	b.panes.inspector.List.Select(slices.IndexFunc(b.rows(), func(r row) bool { return r.path != nil && path.Within(r.path) }))
	return nil
}

func (b *Screen) problemsHeight(width, most int) int {
	height := 2
	for row := 0; row < b.panes.problems.List.Len() && height < most; row++ {
		height += len(b.problemLines(row, width-4))
	}
	return max(height, 3)
}

func (b *Screen) problemLines(row, width int) []string {
	t, list := b.s.Theme, &b.panes.problems.List
	p := &b.s.Report.Problems[list.Item(row)]
	selected := b.panes.problems.Focused() && row == list.Cursor
	text := views.Clean(p.Message)
	if p.Hint != "" && (selected || p.Fix == nil || width > 110) {
		text = strings.TrimSuffix(text, ".") + t.Muted.Render(views.Clean(hintAfter(p)))
	}
	if p.Fix != nil && p == b.firstProblem(fixable) {
		text += "  " + t.Key.Render("f") + t.Accent.Render("\u00a0"+views.Clean(p.Fix.Label))
	}
	width -= views.MarkerWidth
	lines := views.Hang(b.mark(p.Severity)+" ", text, width)
	tag := t.Faint.Render(p.Code + " " + b.position(p))
	if last := len(lines) - 1; views.Width(lines[last])+views.Width(tag)+2 <= width {
		lines[last] = views.Spread(lines[last], tag, width)
	} else {
		lines = append(lines, views.FitRight(tag, width))
	}
	for i, line := range lines {
		lines[i] = views.Row(t, line, width+views.MarkerWidth, selected && i == 0, true)
		if selected && i > 0 {
			lines[i] = t.Selected.Over(lines[i])
		}
	}
	return lines
}

// hintAfter returns a hint with what joins it to its message. Some are sentences.
func hintAfter(p *document.Problem) string {
	if p.Hint[0] >= 'A' && p.Hint[0] <= 'Z' {
		return ". " + p.Hint
	}
	return "; " + p.Hint
}

func (b *Screen) position(p *document.Problem) string {
	at := fmt.Sprintf("%d:%d", p.Line, p.Column)
	if p.File != b.s.Doc.File() {
		at = views.Clean(filepath.Base(p.File)) + ":" + at
	}
	return at
}

func (b *Screen) drawProblems() string {
	t, v, at := b.s.Theme, &b.problems, b.panes.problems.At
	inner := at.Inner()
	b.revealProblem(inner)
	var lines []string
	v.lineRows = v.lineRows[:0]
	for row := v.top; row < b.panes.problems.List.Len() && len(lines) < inner.H; row++ {
		for _, line := range b.problemLines(row, inner.W) {
			lines, v.lineRows = append(lines, line), append(v.lineRows, row)
		}
	}
	if len(b.s.Report.Problems) == 0 {
		lines = []string{"  " + t.OK.Render(themes.GlyphOK) + " None. " + t.Muted.Render("The topology is ready to submit.")}
	} else if len(lines) > 0 {
		b.panes.problems.List.SetHeight(v.lineRows[min(len(lines), max(inner.H, 1))-1] - v.top + 1)
	}
	p := b.panes.problems.Frame(lang.Text("Problems") + counts(t, b.s.Report))
	p.Top = v.top
	return p.Draw(t, lines, at.W, at.H)
}

// revealProblem scrolls to the cursor, or to what f would fix if the cursor is not shown.
func (b *Screen) revealProblem(inner views.Rect) {
	v := &b.problems
	want := b.panes.problems.List.Cursor
	if !b.panes.problems.Focused() {
		v.top, want = 0, 0
		if p := b.firstProblem(fixable); p != nil && b.panes.problems.List.Filter() == "" && p.Severity == b.s.Report.Problems[0].Severity {
			for &b.s.Report.Problems[want] != p {
				want++
			}
		}
	}
	used := 0
	for row := want; row >= v.top && row < b.panes.problems.List.Len(); row-- {
		used += len(b.problemLines(row, inner.W))
		if used > inner.H {
			v.top = row + 1
		}
	}
	v.top = min(v.top, want)
}

// counts returns ": 1 error, 2 warnings", or nothing.
func counts(t *themes.Theme, r *app.Report) string {
	var parts []string
	for _, severity := range []topology.Severity{topology.Error, topology.Warning, topology.Note} {
		if n := r.Count(severity); n > 0 {
			style, _ := views.Severity(t, severity)
			parts = append(parts, style.Render(views.Plural(n, string(severity))))
		}
	}
	if parts == nil {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}
