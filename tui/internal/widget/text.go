package widget

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"

	"stormtui/themes"
	"stormtui/views"
)

// Scroll is a viewport in a pane, with the keys that lists have. The zero Scroll is at the top.
type Scroll struct {
	view viewport.Model
	// lines are those that the viewport holds.
	lines []string
}

// Rewind goes back to the top.
func (s *Scroll) Rewind() { s.view.GotoTop() }

// Key scrolls, and reports whether it took the key.
func (s *Scroll) Key(k tea.KeyMsg) bool {
	rows, ok := Movement(k, s.view.Height, len(s.lines), false)
	s.move(rows)
	return ok
}

// Mouse scrolls by the wheel.
func (s *Scroll) Mouse(m tea.MouseMsg) { s.move(Wheel(m)) }

func (s *Scroll) move(rows int) { s.view.SetYOffset(s.view.YOffset + rows) }

// Draw returns the pane around the lines that are in view.
func (s *Scroll) Draw(t *themes.Theme, p views.Pane, lines []string, width, height int) string {
	s.view.Width, s.view.Height = max(width-4, 1), max(height-2, 1)
	if !slices.Equal(lines, s.lines) {
		s.lines = lines
		s.view.SetContent(strings.Join(lines, "\n"))
	}
	s.move(0)
	p.Top, p.Total = s.view.YOffset, len(lines)
	return p.Draw(t, strings.Split(s.view.View(), "\n"), width, height)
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

// Update implements Dialog.
func (d *Text) Update(msg tea.Msg) (tea.Cmd, bool) {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		if cmd, chosen := choose(d.Options, msg); chosen {
			return cmd, true
		}
		return nil, !d.Scroll.Key(msg) && Closes(msg)
	case tea.MouseMsg:
		d.Scroll.Mouse(msg)
	}
	return nil, false
}

// View implements Dialog.
func (d *Text) View(t *themes.Theme, width, height int) string {
	width = min(width, cmp.Or(d.Width, 84))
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
	if len(d.Scroll.lines) > d.Scroll.view.Height {
		hints = append(hints, Hint{"↑↓", "scroll"})
	}
	return append(hints, Hint{"esc", "close"})
}
