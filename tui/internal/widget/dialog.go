// Package widget holds the parts that screens are made of: a list cursor, a
// line of input and the dialogs. None of them knows about topologies or
// clusters. It serves the application and is not a stable API.
package widget

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/themes"
	"stormtui/views"
)

// Dialog is a model that floats over a screen and takes all input until it is done.
type Dialog interface {
	// Update gets keys and the mouse while the dialog is on top, and every other
	// message while it is open. The mouse's cell is counted from its corner.
	Update(tea.Msg) (cmd tea.Cmd, done bool)
	// View returns a box no larger than the room given.
	View(t *themes.Theme, width, height int) string
	// Hints are the keys for the footer.
	Hints() []Hint
}

// Hint is a key and what it does.
type Hint struct{ Key, Label string }

// Clicked reports whether the left button went down.
func Clicked(m tea.MouseMsg) bool {
	return m.Action == tea.MouseActionPress && m.Button == tea.MouseButtonLeft
}

// Wheel returns the rows that the wheel scrolled down, or 0.
func Wheel(m tea.MouseMsg) int {
	const step = 3
	switch m.Button {
	case tea.MouseButtonWheelUp:
		return -step
	case tea.MouseButtonWheelDown:
		return step
	}
	return 0
}

// Cancels reports whether the key backs out of a dialog or a filter.
func Cancels(k tea.KeyMsg) bool { return k.Type == tea.KeyEsc || k.Type == tea.KeyCtrlC }

// HintLine draws hints side by side.
func HintLine(t *themes.Theme, hints ...Hint) string {
	parts := make([]string, len(hints))
	for i, h := range hints {
		parts[i] = views.KeyHint(t, h.Key, h.Label)
	}
	return strings.Join(parts, "  ")
}

// box frames a dialog's body, as tall as it needs within height.
func box(t *themes.Theme, p views.Pane, body []string, width, height int) string {
	p.Title, p.Focused = views.Clean(p.Title), true
	return p.Draw(t, body, width, min(len(body)+2, height))
}

// prose wraps data that may have several lines.
func prose(text string, width int) []string {
	if text == "" {
		return nil
	}
	return views.Wrap(strings.Join(views.Lines(text), "\n"), width)
}

// clip keeps the first n lines, and marks the last if there were more.
func clip(lines []string, n, width int) []string {
	if len(lines) <= n {
		return lines
	}
	lines = lines[:max(n, 0):max(n, 0)]
	if n > 0 {
		lines[n-1] = views.Truncate(lines[n-1]+" "+themes.GlyphEllipsis, width)
	}
	return lines
}

func styled(style themes.Style, lines []string) []string {
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

func divider(t *themes.Theme, width int) string {
	return t.Border.Render(strings.Repeat("─", max(width, 0)))
}

// Call returns the command of f, which may be nil.
func Call(f func() tea.Cmd) tea.Cmd {
	if f == nil {
		return nil
	}
	return f()
}

// Closes reports whether the key closes a dialog that only shows something.
func Closes(k tea.KeyMsg) bool { return Cancels(k) || k.Type == tea.KeyEnter || k.String() == "q" }

// Give is for a callback that has nothing to work out.
func Give(cmd tea.Cmd) func() tea.Cmd { return func() tea.Cmd { return cmd } }
