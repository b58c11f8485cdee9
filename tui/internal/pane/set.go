package pane

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/themes"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// Set is a screen's panes. Embedded in a screen, it handles the keys and the mouse.
type Set struct {
	session *shell.Session
	panes   []*Pane
	focus   *Pane
	zoomed  bool
	moves   int
}

// NewSet returns a set whose focus starts on the first pane.
func NewSet(s *shell.Session, panes ...*Pane) *Set {
	set := &Set{session: s, panes: panes, focus: panes[0]}
	for _, p := range panes {
		p.set = set
	}
	return set
}

func (s *Set) theme() *themes.Theme { return s.session.Theme }

// Focus returns the pane that has the keys.
func (s *Set) Focus() *Pane { return s.focus }

// SetFocus gives a pane the keys, and brings it to the front of its place.
func (s *Set) SetFocus(p *Pane) {
	s.moves++
	s.focus, p.used = p, s.moves
}

// Draw returns what layout draws on that area, or the focused pane alone when
// it is zoomed or the area is tiny.
func (s *Set) Draw(area views.Rect, layout func(views.Rect) []string) []string {
	for _, p := range s.panes {
		p.At = views.Rect{}
	}
	if s.zoomed || area.W < 60 || area.H < 14 {
		return Place(area, s.focus)
	}
	return layout(area)
}

// Place draws in one place whichever of the panes last had the focus.
func Place(at views.Rect, panes ...*Pane) []string {
	if at.W <= 0 || at.H <= 0 {
		return nil
	}
	p := slices.MaxFunc(panes, func(a, b *Pane) int { return a.used - b.used })
	p.At, p.beside = at, panes
	return p.Draw()
}

// Key implements shell.Screen.
func (s *Set) Key(k tea.KeyMsg) bool {
	if s.focus.key(k) {
		return true
	}
	if k.Type == tea.KeyEsc && s.zoomed {
		s.zoomed = false
		return true
	}
	return false
}

// Mouse implements shell.Screen.
func (s *Set) Mouse(m tea.MouseMsg) {
	for _, p := range s.panes {
		if p.At.Contains(m.X, m.Y) {
			if widget.Clicked(m) && !s.Typing() {
				s.SetFocus(p.tabAt(m.X, m.Y))
			}
			p.mouse(m)
		}
	}
}

// Typing implements shell.Typist.
func (s *Set) Typing() bool { return s.focus.List.Typing() }

func (s *Set) cycle(by int) {
	n := len(s.panes)
	s.SetFocus(s.panes[(slices.Index(s.panes, s.focus)+by+n)%n])
}

// PaneActions are those that every screen of panes has.
func (s *Set) PaneActions() []shell.Action {
	p := s.focus
	return []shell.Action{
		{Keys: []string{"tab"}, Label: "next pane", Help: "Move the focus to the next pane.", Footer: shell.Often, Run: func() { s.cycle(1) }},
		{Keys: []string{"shift+tab"}, Label: "previous pane", Help: "Move the focus to the previous pane.", Run: func() { s.cycle(-1) }},
		{Keys: []string{"z"}, Label: "zoom", Help: "Give the focused pane the whole screen, or give it back.", Footer: shell.IfRoom, Run: func() { s.zoomed = !s.zoomed }},
		{
			Keys: []string{"/"}, Label: "filter", Help: "Show only the rows that hold the words typed.", Footer: shell.IfRoom,
			Disabled: shell.Unless(p.Scrolls, "this pane is not a list"), Run: p.List.StartFilter,
		},
	}
}
