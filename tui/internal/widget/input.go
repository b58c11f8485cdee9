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
	text := []rune(in.Value())
	if len(text) == 0 {
		return views.Fit(t.Cursor.Render(" ")+t.Faint.Render(views.Clean(placeholder)), width)
	}
	if in.fresh {
		return views.Fit(t.Selected.Render(views.TruncateStart(views.Clean(string(text)), width-1))+t.Cursor.Render(" "), width)
	}
	at, under, after := in.model.Position(), " ", ""
	if at < len(text) {
		under, after = string(text[at]), string(text[at+1:])
	}
	after = views.Clean(after)
	room := width - views.Width(under) - min(views.Width(after), width/3)
	before := views.TruncateStart(views.Clean(string(text[:at])), room)
	return views.Fit(before+t.Cursor.Render(views.Clean(under))+after, width)
}
