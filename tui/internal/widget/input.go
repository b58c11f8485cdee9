package widget

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"stormtui/themes"
	"stormtui/views"
)

// maxInput keeps a stray paste of a whole file from slowing every later key.
const maxInput = 16 << 10

// Input is a line being typed, with the editing keys of a shell. The zero
// Input is empty and ready.
type Input struct {
	model *textinput.Model
	// fresh text is selected, so that typing replaces it.
	fresh bool
}

func (in *Input) editor() *textinput.Model {
	if in.model == nil {
		m := textinput.New()
		m.Cursor.SetMode(cursor.CursorStatic)
		m.KeyMap.Paste.SetEnabled(false) // it runs a clipboard program; terminals paste by themselves
		m.Prompt = ""
		m.Focus()
		in.model = &m
	}
	return in.model
}

// Value returns the text.
func (in *Input) Value() string {
	if in.model == nil {
		return ""
	}
	return in.model.Value()
}

// Set replaces the text and puts the cursor at its end.
func (in *Input) Set(text string) {
	m := in.editor()
	m.CharLimit, in.fresh = max(maxInput, 2*len(text)), false
	m.SetValue(text)
	m.CursorEnd()
}

// Offer is Set with the text selected: typing replaces it, an arrow keeps it.
func (in *Input) Offer(text string) {
	in.Set(text)
	in.fresh = text != ""
}

func (in *Input) atEnd() bool { return in.editor().Position() == len([]rune(in.Value())) }

// Key edits the text, and reports whether it changed.
func (in *Input) Key(k tea.KeyMsg) bool {
	if in.model == nil {
		in.Set("")
	}
	before := in.Value()
	k.Runes = slices.Clone(k.Runes) // the editor cleans them in place
	if k.Paste {
		k.Runes = []rune(strings.TrimRight(string(k.Runes), "\r\n"))
	}
	if in.fresh && (k.Type == tea.KeyRunes && !k.Alt || k.Type == tea.KeyBackspace || k.Type == tea.KeyDelete) {
		in.model.SetValue("")
	}
	in.fresh = false
	*in.model, _ = in.model.Update(k)
	return in.Value() != before
}

// View draws the text and its cursor in width cells, or the placeholder while
// there is no text.
func (in *Input) View(t *themes.Theme, width int, placeholder string) string {
	m := in.editor()
	if m.Value() == "" { // the editor's own placeholder cuts wide characters wrongly
		return views.Fit(t.Cursor.Render(" ")+t.Faint.Render(views.Clean(placeholder)), width)
	}
	if room := max(width-2, 1); m.Width != room {
		// The editor works out what is in view only when its text changes.
		text, at := m.Value(), m.Position()
		m.Width = room
		m.Reset()
		m.SetValue(text)
		m.SetCursor(at)
	}
	m.TextStyle = t.Plain()
	if in.fresh {
		m.TextStyle = t.Selected.Gloss()
	}
	m.Cursor.Style = t.Cursor.Gloss()
	line := *m
	line.Width = 0 // no padding, which would take the selection's colour
	return views.Fit(line.View(), width)
}
