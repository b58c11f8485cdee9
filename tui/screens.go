package tui

import (
	"stormtui/tui/internal/build"
	"stormtui/tui/internal/clusterview"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/lesson"
	"stormtui/tui/internal/runview"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/start"
	"stormtui/tui/internal/storeview"
	"stormtui/tui/internal/submit"
)

// addScreens lists the screens in the order of their keys.
func addScreens(s *shell.Session) {
	c := control.New(s)
	store := storeview.New(s, c)
	submitter := submit.New(s, c, store.ShowPast)
	s.AddScreen(shell.StartScreen, start.New(s, lesson.New(s, submitter.Submitted).Section()))
	s.AddScreen(shell.BuildScreen, build.New(s))
	s.AddScreen(control.SubmitScreen, submitter)
	s.AddScreen(control.ClusterScreen, clusterview.New(s, c))
	s.AddScreen(control.RunScreen, runview.New(s, c, submitter.Resubmit))
	s.AddScreen(control.StoreScreen, store)
}
