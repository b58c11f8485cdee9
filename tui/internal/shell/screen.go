package shell

import (
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"
)

// The screens that the shell itself shows.
const (
	StartScreen = "Start"
	BuildScreen = "Build"
)

// Screen is one of the workbench's tabs. It is kept while others are shown.
type Screen interface {
	// View returns a block of that size, drawn in the session's current Theme.
	View(width, height int) []string
	// Actions lists all that can be done here, what is disabled now included.
	Actions() []Action
	// Key sees each key before the actions do, and reports whether it took it.
	// It is for moving and typing. A paste is one key, which no action matches.
	Key(tea.KeyMsg) bool
	// Mouse gets cells counted from the corner of View.
	Mouse(tea.MouseMsg)
}

// Typist is a Screen that at times takes every key, as while a filter is typed.
type Typist interface{ Typing() bool }

// Shower is a Screen that wants to know when it comes into view.
type Shower interface{ Shown() }

type tab struct {
	name   string
	screen Screen
}

// AddScreen adds a tab. The first one's key is 0, the next one's 1, and so on.
func (s *Session) AddScreen(name string, screen Screen) { s.tabs = append(s.tabs, tab{name, screen}) }

// Show switches to the screen of that name.
func (s *Session) Show(name string) {
	if i := slices.IndexFunc(s.tabs, func(t tab) bool { return t.name == name }); i >= 0 {
		s.current = i
		if shower, ok := s.screen().(Shower); ok {
			shower.Shown()
		}
	}
}

// Showing returns the name of the current screen.
func (s *Session) Showing() string { return s.tabs[s.current].name }

func (s *Session) screen() Screen { return s.tabs[s.current].screen }

func (s *Session) filtering() bool {
	typist, ok := s.screen().(Typist)
	return ok && typist.Typing()
}

func (s *Session) tabActions() []Action {
	actions := make([]Action, len(s.tabs))
	for i, t := range s.tabs {
		actions[i] = Action{
			Keys: []string{strconv.Itoa(i)}, Label: t.name + " screen", Help: "Switch to the " + t.name + " screen.",
			Run: func() { s.Show(t.name) },
		}
	}
	return actions
}
