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
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// problemsView lists problems, each on as many lines as it needs.
type problemsView struct {
	// items are the list's: each a problem, or the first of several that are folded.
	items []problemItem
	// unfolded holds the codes whose problems are all listed.
	unfolded map[string]bool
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

type problemItem struct {
	*document.Problem
	// alike are the others that it stands for.
	alike []*document.Problem
}

// foldFrom is how many problems of one code make a fold. Equal messages always do.
const foldFrom = 3

// listProblems folds problems that say the same, or the same of other components.
// Those with a fix of their own stay apart.
func (b *Screen) listProblems() {
	type group struct {
		severity      topology.Severity
		code, message string
	}
	v, problems := &b.problems, b.s.Report.Problems
	ofCode := map[string]int{}
	for _, p := range problems {
		ofCode[p.Code]++
	}
	v.items = nil
	first := map[group]int{}
	for i := range problems {
		p := &problems[i]
		g := group{p.Severity, p.Code, ui.Unless(ofCode[p.Code] < foldFrom || p.Fix != nil, p.Message)}
		if at, ok := first[g]; ok && !v.unfolded[p.Code] {
			v.items[at].alike = append(v.items[at].alike, p)
			continue
		}
		first[g] = len(v.items)
		v.items = append(v.items, problemItem{Problem: p})
	}
	items := v.items
	b.panes.problems.List.SetItems(len(items), func(i int) string {
		text := ""
		for _, p := range append(slices.Clip(items[i].alike), items[i].Problem) {
			text += string(p.Severity) + " " + p.Code + " " + p.Component + " " + p.Message + " "
		}
		return text
	})
}

// foldKey unfolds the selected row with →, and folds its like with ←.
func (b *Screen) foldKey(k tea.KeyMsg) bool {
	dx, _, _ := pane.Direction(k)
	p, v := b.problem(), &b.problems
	if dx == 0 || p == nil {
		return false
	}
	if v.unfolded == nil {
		v.unfolded = map[string]bool{}
	}
	v.unfolded[p.Code] = dx > 0
	b.listProblems()
	b.panes.problems.List.Select(v.itemOf(p))
	return true
}

func (v *problemsView) itemOf(p *document.Problem) int {
	return slices.IndexFunc(v.items, func(item problemItem) bool { return item.Problem == p || slices.Contains(item.alike, p) })
}

// problem returns the one under the cursor, or nil.
func (b *Screen) problem() *document.Problem {
	if i, ok := b.panes.problems.List.Selected(); ok {
		return b.problems.items[i].Problem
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

// fixOf returns what f would do about a problem, if anything.
func (b *Screen) fixOf(p *document.Problem) (label string, run func() tea.Cmd) {
	if p.Fix == nil {
		return b.fluxRemedy(p)
	}
	return p.Fix.Label, widget.Give(draft.Edit(p.Fix.Label, p.Fix.Edits, ui.Say("Fixed: "+p.Fix.Label)))
}

func (b *Screen) fixable(p *document.Problem) bool {
	label, _ := b.fluxRemedy(p)
	return p.Fix != nil || label != ""
}

func ignorable(p *document.Problem) bool { return p.Severity == topology.Warning }

func (b *Screen) fix() tea.Cmd {
	_, run := b.fixOf(b.firstProblem(b.fixable))
	return run()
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
	item := b.problems.items[list.Item(row)]
	p := item.Problem
	fix, _ := b.fixOf(p)
	selected := b.panes.problems.Focused() && row == list.Cursor
	text := views.Clean(p.Message)
	if p.Hint != "" && (fix == "" || p.Fix != nil && (selected || width > 110)) {
		text = strings.TrimSuffix(text, ".") + t.Muted.Render(views.Clean(hintAfter(p)))
	}
	if len(item.alike) > 0 {
		text += t.Strong.Render("  +" + views.Count(len(item.alike)) + "\u00a0more\u00a0like\u00a0it")
		if selected {
			text += "  " + t.Key.Render("→") + t.Accent.Render("\u00a0list\u00a0them")
		}
	}
	if next := b.firstProblem(b.fixable); next == p || slices.Contains(item.alike, next) {
		text += "  " + t.Key.Render("f") + t.Accent.Render("\u00a0"+views.Clean(fix))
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
		if p := b.firstProblem(b.fixable); p != nil && b.panes.problems.List.Filter() == "" && p.Severity == b.s.Report.Problems[0].Severity {
			want = v.itemOf(p)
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
