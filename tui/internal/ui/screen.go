// Package ui is what the workbench's models agree on: the State that the root
// hands down, the Screen interface, actions, and the messages that go back up.
// It serves the application and is not a stable API.
//
// A model changes only itself. To rename a component, for example:
//
//  1. Build's form returns the command Edit("rename", edits, nil).
//  2. Its message reaches the draft's model, whose commands apply and check the edits.
//  3. The root sends every model a new State, and only then the next key.
//
// So keys wait for ordinary commands, which keeps fast typing in order. Work that
// may take long goes through Go, Wait or After, which keys do not wait for.
package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"stormtui/tui/internal/widget"
)

// The screens' names.
const (
	StartScreen   = "Start"
	BuildScreen   = "Build"
	SubmitScreen  = "Submit"
	ClusterScreen = "Cluster"
	RunScreen     = "Run"
	StoreScreen   = "Store"
)

// Screens are in the order of their keys, from 0.
var Screens = []string{StartScreen, BuildScreen, SubmitScreen, ClusterScreen, RunScreen, StoreScreen}

// Screen is the model of one of the workbench's tabs. It is kept while others are shown.
type Screen interface {
	// Update gets a State first, and again whenever that changes. While the screen
	// is in view it gets the mouse, counted from its corner, and the keys that no
	// action takes. It gets every other message always.
	Update(tea.Msg) tea.Cmd
	// View returns a box of the State's Width and Height.
	View() string
	// Actions lists all that can be done here, what is disabled now included.
	Actions() []Action
	// Typing returns the footer's hints while the screen takes every key, as for
	// a filter or a form, and otherwise nil.
	Typing() []widget.Hint
}
