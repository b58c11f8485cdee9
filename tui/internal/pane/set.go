package pane

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// Set is a screen's panes. Embedded in a screen, it handles their focus, keys and mouse.
type Set struct {
	// MinWidth is the width under which only the focused pane is drawn.
	MinWidth int

	theme  *themes.Theme
	panes  []*Pane
	focus  *Pane
	zoomed bool
	moves  int
}

// NewSet returns a set whose focus starts on the first pane.
func NewSet(panes ...*Pane) *Set {
	set := &Set{MinWidth: 60, panes: panes, focus: panes[0]}
	for _, p := range panes {
		p.set = set
	}
	return set
}

// Focus returns the pane that has the keys.
func (s *Set) Focus() *Pane { return s.focus }

// SetFocus gives a pane the keys, and brings it to the front of its place.
func (s *Set) SetFocus(p *Pane) {
	s.focus = p
	s.Raise(p)
}

// Raise brings a pane to the front of its place, unless the focused one shares that.
func (s *Set) Raise(p *Pane) {
	s.moves++
	p.used = s.moves
}

// Draw returns what layout draws on that area, or the focused pane alone when
// it is zoomed or the area is tiny.
func (s *Set) Draw(area views.Rect, layout func(views.Rect) string) string {
	return s.DrawAround(s.focus, area, layout)
}

// DrawAround is Draw for when a pane other than the focused one matters most.
func (s *Set) DrawAround(chief *Pane, area views.Rect, layout func(views.Rect) string) string {
	for _, p := range s.panes {
		p.At = views.Rect{}
	}
	if s.zoomed && chief == s.focus || area.W < s.MinWidth || area.H < 14 {
		return Place(area, chief)
	}
	return layout(area)
}

// Place draws in one place whichever of the panes last had the focus.
func Place(at views.Rect, panes ...*Pane) string {
	if at.W <= 0 || at.H <= 0 {
		return ""
	}
	p := slices.MaxFunc(panes, func(a, b *Pane) int { return a.used - b.used })
	if focus := p.set.focus; slices.Contains(panes, focus) {
		p = focus
	}
	p.At, p.beside = at, panes
	return p.Draw()
}

// Update takes the theme from a State, gives a key to the focused pane, and the
// mouse to the pane under it.
func (s *Set) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.State:
		s.theme = msg.Theme
	case tea.KeyMsg:
		s.focus.key(msg)
	case tea.MouseMsg:
		return s.mouse(msg)
	}
	return nil
}

func (s *Set) mouse(m tea.MouseMsg) tea.Cmd {
	i := slices.IndexFunc(s.panes, func(p *Pane) bool { return p.At.Contains(m.X, m.Y) })
	if i < 0 || s.focus.List.Typing() {
		return nil
	}
	p := s.panes[i]
	if widget.Clicked(m) {
		s.SetFocus(p.tabAt(m.X, m.Y))
	}
	return p.mouse(m)
}

// FilterHints are the footer's while a filter is typed.
var FilterHints = []widget.Hint{{Key: "enter", Label: "keep the filter"}, {Key: "esc", Label: "clear it"}, {Key: "↑↓", Label: "move"}}

// Typing implements ui.Screen.
func (s *Set) Typing() []widget.Hint {
	if s.focus.List.Typing() {
		return FilterHints
	}
	return nil
}

// Narrowed reports whether Back has anything to undo.
func (s *Set) Narrowed() bool {
	return s.focus.List.Filter() != "" || s.zoomed || s.focus != s.panes[0]
}

// Back undoes the narrowest of a filter, the zoom and the focus.
func (s *Set) Back() {
	switch {
	case s.focus.List.Filter() != "":
		s.focus.List.ClearFilter()
	case s.zoomed:
		s.zoomed = false
	default:
		s.SetFocus(s.panes[0])
	}
}

func (s *Set) cycle(by int) {
	n, i := len(s.panes), slices.Index(s.panes, s.focus)
	for range n {
		i = (i + by + n) % n
		if !s.panes[i].Skipped {
			break
		}
	}
	s.SetFocus(s.panes[i])
}

// PaneActions are those that every screen of panes has.
func (s *Set) PaneActions() []ui.Action {
	p := s.focus
	return []ui.Action{
		{Keys: []string{"esc"}, Label: "back", Help: "Clear the filter, end the zoom, or go back to the first pane.", Footer: ui.Often.When(s.Narrowed()), Run: ui.Local(s.Back)},
		{Keys: []string{"tab"}, Label: "next pane", Help: "Move the focus to the next pane.", Footer: ui.Often, Run: ui.Local(func() { s.cycle(1) })},
		{Keys: []string{"shift+tab"}, Label: "previous pane", Help: "Move the focus to the previous pane.", Run: ui.Local(func() { s.cycle(-1) })},
		{Keys: []string{"z"}, Label: "zoom", Help: "Give the focused pane the whole screen, or give it back.", Footer: ui.IfRoom, Run: ui.Local(func() { s.zoomed = !s.zoomed })},
		{
			Keys: []string{"/"}, Label: "filter", Help: "Show only the rows that hold the words typed.", Footer: ui.IfRoom,
			Disabled: ui.Unless(p.Scrolls, "this pane is not a list"), Run: ui.Local(p.List.StartFilter),
		},
	}
}
