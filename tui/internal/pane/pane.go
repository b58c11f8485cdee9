// Package pane gives the screens their panes: focus, zoom,
// filters and the mouse. It serves the application and is not a stable API.
package pane

import (
	"cmp"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/lang"
	"stormtui/themes"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// Pane is a part of a screen that can take the focus.
type Pane struct {
	Name string
	// Draw returns a box the size of At, usually by Table or Text.
	Draw func() string
	// Badge, if set, follows the name where panes share a place, to tell what a hidden one holds.
	Badge func() string
	// Enter, if set, opens the selected row.
	Enter func() tea.Cmd
	// Key and Mouse, if set, take the place of the list's.
	Key   func(tea.KeyMsg) bool
	Mouse func(tea.MouseMsg) tea.Cmd
	// Scrolls is set for text or a picture, which has no cursor and no filter.
	Scrolls bool
	// Skipped is set while it has nothing to show, and Tab passes over it.
	Skipped bool

	List   widget.List
	Scroll widget.Scroll
	// At is where it was last drawn, and empty if it was not.
	At views.Rect

	set *Set
	// rows is where its rows were drawn, and beside those that share its place.
	rows   views.Rect
	beside []*Pane
	// tabs are the names of those, as drawn in its border.
	tabs []string
	// used is when it last had the focus.
	used int
}

// Focused reports whether the pane has the keys.
func (p *Pane) Focused() bool { return p.set.Focus() == p }

// Shown reports whether the pane was in the last frame.
func (p *Pane) Shown() bool { return p.At.W > 0 }

// Frame returns the pane's border. Its title names the panes that share its place.
func (p *Pane) Frame(title string) views.Pane {
	t := p.set.theme
	title = lang.Title(cmp.Or(title, p.Name))
	if len(p.beside) > 1 {
		names := make([]string, len(p.beside))
		for i, other := range p.beside {
			switch {
			case other == p && t.Name == themes.Colourless: // nothing else would tell it from the rest
				names[i] = "[" + title + "]"
			case other == p:
				names[i] = title
			case other.Badge != nil:
				names[i] = themes.Reset + t.Faint.Render(lang.Title(other.Name)) + other.Badge()
			default:
				names[i] = themes.Reset + t.Faint.Render(lang.Title(other.Name))
			}
		}
		p.tabs = names
		title = strings.Join(names, t.Border.Render(" │ "))
	}
	if p.Scrolls {
		return views.Pane{Title: title, Focused: p.Focused()}
	}
	return p.List.Pane(t, title, p.Focused())
}

// tabAt returns the pane whose name is in that cell of this one's border, or this one.
func (p *Pane) tabAt(x, y int) *Pane {
	if y != p.At.Y || len(p.tabs) != len(p.beside) {
		return p
	}
	end := p.At.X
	for i, name := range p.tabs {
		end += views.Width(name) + len(" | ")
		if x <= end {
			return p.beside[i]
		}
	}
	return p
}

// Content is what a pane shows of its list.
type Content struct {
	// Title takes the place of the pane's name, Note goes opposite, and Foot below.
	Title, Note, Foot string
	// Above are lines over the table, and Empty what is said when it has no rows.
	Above   []string
	Empty   string
	Columns []views.Column
	Cells   func(item int) []string
	// Remark, if set, may give an item one text in place of its cells.
	Remark func(item int) string
	// Quiet hides the cursor until the pane has the focus.
	Quiet bool
}

// Table draws the pane's list. Call List.SetItems first.
func (p *Pane) Table(c Content) string {
	t, inner := p.set.theme, p.At.Inner()
	above := c.Above[:min(len(c.Above), max(inner.H-2, 0))]
	_, area := inner.CutTop(len(above))
	_, p.rows = area.CutTop(views.HeadingRows(c.Columns))
	p.List.SetHeight(p.rows.H)
	table := p.List.Table(c.Columns, p.Focused(), c.Cells)
	if c.Remark != nil {
		table.Note = func(row int) string { return c.Remark(p.List.Item(row)) }
	}
	if c.Quiet && !p.Focused() {
		table.Cursor = -1
	}
	var body []string
	switch {
	case p.List.Len() > 0:
		body = table.Draw(t, area.W, area.H)
	case p.List.Filter() != "":
		body = Message(t, "Nothing matches the filter.", area.W, area.H)
	default:
		body = Message(t, c.Empty, area.W, area.H)
	}
	frame := p.Frame(c.Title)
	frame.Note = c.Note
	if c.Quiet && !p.Focused() && c.Foot != "" && p.List.Filter() == "" {
		frame.Foot = ""
	}
	if both := strings.TrimSpace(c.Foot + "  " + frame.Foot); views.Width(both) <= inner.W-1 {
		frame.Foot = both
	} else if !p.Focused() {
		frame.Foot = c.Foot
	}
	return frame.Draw(t, append(above[:len(above):len(above)], body...), p.At.W, p.At.H)
}

// Rows draws the list's rows in view, for those who make a line of each themselves.
func (p *Pane) Rows(title, note string, lines []string) string {
	p.rows = p.At.Inner()
	frame := p.Frame(title)
	frame.Note = note
	return frame.Draw(p.set.theme, lines, p.At.W, p.At.H)
}

// Click gives the mouse to the pane's list, and reports a click on the row that was selected already.
func (p *Pane) Click(m tea.MouseMsg) bool { return p.List.Mouse(m, p.rows) }

// Text draws lines that scroll.
func (p *Pane) Text(title, note string, lines []string) string {
	frame := p.Frame(title)
	frame.Note = note
	return p.Scroll.Draw(p.set.theme, frame, lines, p.At.W, p.At.H)
}

// Message returns a block with a few muted words in its middle.
func Message(t *themes.Theme, text string, width, height int) []string {
	return views.Middle(views.Wrap(t.Muted.Over(text), min(width, 72)), width, height)
}

func (p *Pane) key(k tea.KeyMsg) {
	switch {
	case p.Key != nil && !p.List.Typing() && p.Key(k):
	case p.Scrolls:
		p.Scroll.Key(k)
	default:
		p.List.Key(k)
	}
}

func (p *Pane) mouse(m tea.MouseMsg) tea.Cmd {
	switch {
	case p.Mouse != nil:
		return p.Mouse(m)
	case p.Scrolls:
		p.Scroll.Mouse(m)
	case p.Click(m):
		return widget.Call(p.Enter)
	}
	return nil
}
