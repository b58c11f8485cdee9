package widget

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/themes"
	"stormtui/views"
)

// List is a cursor over items that a filter can narrow. An item is an index
// into the caller's data; a row is a place among the items that pass the
// filter. The zero List is empty and ready. The list of bubbles does not serve
// panes: it turns pages instead of scrolling, and needs a copy of every row ten
// times a second.
type List struct {
	// Cursor is the selected row and Top the first one shown.
	Cursor, Top int

	items, height int
	text          func(item int) string
	filter        Input
	typing        bool
	// passed is nil while there is no filter.
	passed []int
}

// SetItems says how many items there are; call it whenever they change. The
// filter searches their text, which is asked for only while there is a filter.
func (l *List) SetItems(n int, text func(item int) string) {
	l.items, l.text = n, text
	l.applyFilter()
}

// SetHeight says how many rows are shown at once.
func (l *List) SetHeight(rows int) {
	l.height = rows
	l.Move(0)
}

// Height returns how many rows are shown at once.
func (l *List) Height() int { return l.height }

// Len returns the number of rows.
func (l *List) Len() int {
	if l.passed != nil {
		return len(l.passed)
	}
	return l.items
}

// Item returns the item in a row.
func (l *List) Item(row int) int {
	if l.passed != nil {
		return l.passed[row]
	}
	return row
}

// Selected returns the item under the cursor, unless there are no rows.
func (l *List) Selected() (item int, ok bool) {
	if l.Cursor >= l.Len() {
		return 0, false
	}
	return l.Item(l.Cursor), true
}

// Select moves the cursor to an item, if the filter lets it through.
func (l *List) Select(item int) {
	row, ok := item, true
	if l.passed != nil {
		row, ok = slices.BinarySearch(l.passed, item)
	}
	if ok {
		l.Move(row - l.Cursor)
	}
}

// Move moves the cursor by so many rows, and scrolls to keep it in view.
func (l *List) Move(rows int) {
	height := cmp.Or(l.height, l.Len(), 1) // until it is drawn, nothing scrolls
	l.Cursor = max(0, min(l.Cursor+rows, l.Len()-1))
	l.Top = max(0, l.Cursor-height+1, min(l.Top, l.Cursor, l.Len()-height))
}

// StartFilter begins the typing of a filter; bind "/" to it.
func (l *List) StartFilter() { l.typing = true }

// Typing reports whether keys go to the filter.
func (l *List) Typing() bool { return l.typing }

// Filter returns the filter's text.
func (l *List) Filter() string { return l.filter.Value() }

// ClearFilter shows every item again, and keeps the selected one.
func (l *List) ClearFilter() {
	item, _ := l.Selected()
	l.typing, l.filter = false, Input{}
	l.applyFilter()
	l.Select(item)
}

// applyFilter keeps the items that hold every word of the filter.
func (l *List) applyFilter() {
	l.passed = nil
	if words := strings.Fields(strings.ToLower(l.Filter())); len(words) > 0 && l.text != nil {
		l.passed = []int{}
		for i := range l.items {
			if holdsAll(strings.ToLower(l.text(i)), words) {
				l.passed = append(l.passed, i)
			}
		}
	}
	l.Move(0)
}

func holdsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// Key moves the cursor or edits the filter, and reports whether it took the
// key. While Typing it takes them all.
func (l *List) Key(k tea.KeyMsg) bool {
	if rows, ok := Movement(k, l.height, l.Len(), l.typing); ok {
		l.Move(rows)
		return true
	}
	switch {
	case l.typing && Cancels(k):
		l.ClearFilter()
	case !l.typing:
		return false
	case k.Type == tea.KeyEnter || k.Type == tea.KeyTab:
		l.typing = false
	case l.filter.Key(k):
		l.Cursor = 0
		l.applyFilter()
	}
	return true
}

// Movement returns how many rows a key moves down, given a page's and all of
// them. While typing, letters and the keys that edit a line do not move.
func Movement(k tea.KeyMsg, page, all int, typing bool) (rows int, ok bool) {
	page = max(page-1, 1)
	switch k.Type {
	case tea.KeyUp, tea.KeyCtrlP:
		return -1, true
	case tea.KeyDown, tea.KeyCtrlN:
		return 1, true
	case tea.KeyPgUp:
		return -page, true
	case tea.KeyPgDown:
		return page, true
	}
	if typing {
		return 0, false
	}
	switch k.String() {
	case "k":
		return -1, true
	case "j":
		return 1, true
	case "ctrl+u":
		return -(page + 1) / 2, true
	case "ctrl+d":
		return (page + 1) / 2, true
	case "home", "g":
		return -all, true
	case "end", "G":
		return all, true
	}
	return 0, false
}

// Mouse scrolls, or selects the row that was clicked; rows is where the rows
// are drawn. It reports a click on the row that was selected already, which
// callers take as Enter.
func (l *List) Mouse(m tea.MouseMsg, rows views.Rect) (again bool) {
	l.Move(Wheel(m))
	row := l.Top + m.Y - rows.Y
	if !Clicked(m) || !rows.Contains(m.X, m.Y) || row >= l.Len() {
		return false
	}
	again = row == l.Cursor
	l.Move(row - l.Cursor)
	return again
}

// Pane returns a pane that shows the list's scroll position and its filter.
func (l *List) Pane(t *themes.Theme, title string, focused bool) views.Pane {
	p := views.Pane{Title: title, Focused: focused, Top: l.Top, Total: l.Len()}
	switch filter := views.Clean(l.Filter()); {
	case l.typing:
		p.Title += " /" + l.filter.View(t, min(views.Width(filter)+1, 24), "")
	case filter != "":
		p.Title += " " + t.Match.Render("/"+filter)
	}
	if l.Len() > l.height || l.passed != nil {
		p.Foot = views.Count(min(l.Cursor+1, l.Len())) + " of " + views.Count(l.Len())
	}
	return p
}

// Table returns a table of the rows; cells is given an item.
func (l *List) Table(columns []views.Column, focused bool, cells func(item int) []string) views.Table {
	return views.Table{
		Columns: columns, Rows: l.Len(), Top: l.Top, Cursor: l.Cursor, Focused: focused,
		Cells: func(row int) []string { return cells(l.Item(row)) },
	}
}
