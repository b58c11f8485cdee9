package tui

import (
	"stormtui/tui/build"
	"stormtui/tui/shell"
	"stormtui/tui/start"
)

// addScreens lists the screens in the order of their keys.
func addScreens(s *shell.Session) {
	s.AddScreen(shell.StartScreen, start.New(s))
	s.AddScreen(shell.BuildScreen, build.New(s))
}
