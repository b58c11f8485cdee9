package shell

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/tui/internal/console"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// Below this size nothing useful can be drawn, so nothing is edited blind.
const (
	minWidth  = 30
	minHeight = 8
)

// Model is the root of the Bubble Tea program.
type Model struct {
	s             *Session
	painter       *console.Painter
	keys          console.Keys
	width, height int
	// idle is set after a message that needs no frame.
	idle bool

	// Where things were last drawn, for the mouse.
	body, dialog views.Rect
	buttons      []button
}

// button is a part of the header or the footer that a click works.
type button struct {
	at  views.Rect
	run func()
}

// Barrier is a message that changes and draws nothing.
type Barrier struct{}

// NewModel returns the root model of a session that has its screens.
func NewModel(s *Session, painter *console.Painter, width, height int) *Model {
	return &Model{s: s, painter: painter, keys: console.Keys{OnBackground: s.setBackground}, width: width, height: height}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (model tea.Model, cmd tea.Cmd) {
	s := m.s
	model = m // also what a panic returns
	defer s.catch()
	m.idle = false
	switch msg := msg.(type) {
	case Barrier:
		m.idle = true
		return model, nil
	case call:
		msg()
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 { // a terminal that knows no size says 0
			m.width, m.height = msg.Width, msg.Height
		}
		m.painter.Invalidate()
	case tea.ResumeMsg:
		s.restoreMouse()
	case tea.MouseMsg:
		m.mouse(msg)
	case tea.KeyMsg:
		for _, k := range m.keys.Split(msg, s.Dialog() != nil || s.filtering()) {
			m.key(k)
			notify(s.onUpdate)
		}
	}
	if _, isKey := msg.(tea.KeyMsg); !isKey {
		notify(s.onUpdate)
	}
	s.lookAtDisk()
	cmd, s.cmds = tea.Batch(s.cmds...), nil
	return model, cmd
}

func (m *Model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

func (m *Model) key(k tea.KeyMsg) {
	s := m.s
	s.clearToast()
	name, dialog := k.String(), s.Dialog()
	if k.Type == tea.KeySpace {
		name = "space"
	}
	switch {
	case s.quit.stop != nil:
		if name == "ctrl+c" {
			s.quit.stop()
		}
	case name == "ctrl+c" && dialog != nil && dialog == s.quit.question, m.tooSmall() && (name == "ctrl+c" || name == "q" && dialog == nil):
		s.drain() // unsaved work stays kept
	case m.tooSmall():
	case name == "ctrl+z" && (dialog != nil || s.filtering()):
		s.suspend()
	case dialog != nil:
		if dialog.Key(k) {
			s.Close(dialog)
		}
	case s.screen().Key(k):
	case !k.Paste:
		s.perform(func(a Action) bool { return slices.Contains(a.Keys, name) })
	}
}

func (m *Model) mouse(msg tea.MouseMsg) {
	s := m.s
	if !s.mouse || m.tooSmall() || s.quit.stop != nil {
		return
	}
	if widget.Clicked(msg) {
		s.clearToast()
	}
	if dialog := s.Dialog(); dialog != nil {
		inside := m.dialog.Contains(msg.X, msg.Y)
		msg.X, msg.Y = msg.X-m.dialog.X, msg.Y-m.dialog.Y
		if (inside || widget.Wheel(msg) != 0) && dialog.Mouse(msg) {
			s.Close(dialog)
		}
		return
	}
	for _, b := range m.buttons {
		if widget.Clicked(msg) && b.at.Contains(msg.X, msg.Y) {
			b.run()
			return
		}
	}
	if m.body.Contains(msg.X, msg.Y) {
		msg.Y -= m.body.Y
		s.screen().Mouse(msg)
	}
}

// View implements tea.Model. The frame goes to the painter.
func (m *Model) View() (view string) {
	view = console.Placeholder
	defer m.s.catch()
	if !m.idle {
		m.painter.Show(views.Frame(m.s.Theme, m.Lines(), m.width, m.height))
	}
	return view
}
