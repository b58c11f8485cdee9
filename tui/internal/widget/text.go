package widget

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/themes"
	"stormtui/views"
)

// Scroll is a window on lines that have no cursor. The zero Scroll is at the top.
type Scroll struct {
	Top           int
	height, total int
}

// Key scrolls, and reports whether it took the key.
func (s *Scroll) Key(k tea.KeyMsg) bool {
	rows, ok := Movement(k, s.height, s.total, false)
	s.move(rows)
	return ok
}

// Mouse scrolls by the wheel.
func (s *Scroll) Mouse(m tea.MouseMsg) { s.move(Wheel(m)) }

func (s *Scroll) move(rows int) { s.Top = max(0, min(s.Top+rows, s.total-s.height)) }

// Draw returns the pane around the lines that are in view.
func (s *Scroll) Draw(t *themes.Theme, p views.Pane, lines []string, width, height int) []string {
	s.height, s.total = max(height-2, 1), len(lines)
	s.move(0)
	p.Top, p.Total = s.Top, s.total
	return p.Draw(t, lines[s.Top:], width, height)
}

// Text is a dialog of scrolling text.
type Text struct {
	Title string
	// Body is data, which is cleaned and wrapped. For styled text set Lines.
	Body  string
	Lines func(t *themes.Theme, width int) []string
	// Width is the widest it should be; 0 suits prose.
	Width int
	// Options are keys that close it and do something.
	Options []Option
	Scroll  Scroll
}

// Key implements Dialog.
func (d *Text) Key(k tea.KeyMsg) bool {
	if choose(d.Options, k) {
		return true
	}
	return !d.Scroll.Key(k) && (Cancels(k) || k.Type == tea.KeyEnter || k.String() == "q")
}

// Mouse implements Dialog.
func (d *Text) Mouse(m tea.MouseMsg) bool {
	d.Scroll.Mouse(m)
	return false
}

// View implements Dialog.
func (d *Text) View(t *themes.Theme, width, height int) []string {
	if d.Width == 0 {
		d.Width = 84
	}
	width = min(width, d.Width)
	lines := prose(d.Body, width-4)
	if d.Lines != nil {
		lines = slices.Concat(lines, d.Lines(t, max(width-4, 1)))
	}
	pane := views.Pane{Title: views.Clean(d.Title), Focused: true}
	return d.Scroll.Draw(t, pane, lines, width, min(max(len(lines), 1)+2, height))
}

// Hints implements Dialog.
func (d *Text) Hints() []Hint {
	hints := optionHints(d.Options)
	if d.Scroll.total > d.Scroll.height {
		hints = append(hints, Hint{"↑↓", "scroll"})
	}
	return append(hints, Hint{"esc", "close"})
}
