package shell

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app/drafts"
	"stormtui/themes"
	"stormtui/tui/internal/widget"
)

const autoTheme = "auto"

func (s *Session) themeDir() string { return filepath.Join(s.ConfigDir, "themes") }

func (s *Session) chooseTheme() {
	about := map[string]string{
		autoTheme: "dark or light, to suit the terminal", themes.Dark: "for a dark background", themes.Light: "for a light background",
		themes.HighContrast: "bold and bright, with nothing dimmed", themes.Colourless: "bold and reverse only",
	}
	s.Go(func(context.Context) func() {
		names := append([]string{autoTheme}, themes.Names(s.themeDir())...)
		return func() {
			picker := &widget.Picker{Title: "Theme", Start: max(slices.Index(names, s.ThemeName), 0)}
			for _, name := range names {
				picker.Items = append(picker.Items, widget.Item{Label: name, Detail: about[name], Pick: func() {
					s.loadTheme(name, func() { s.remember(func(m *drafts.Memory) { m.Theme = name }) })
				}})
			}
			picker.Items = append(picker.Items, widget.Item{Label: "ASCII or Unicode", Detail: "switch the glyphs that lines are drawn with", Pick: func() {
				s.Terminal.ASCII = !s.Terminal.ASCII
				s.loadTheme(s.ThemeName, func() {})
			}})
			s.Open(picker)
		}
	})
}

func (s *Session) loadTheme(name string, then func()) {
	terminal := s.Terminal
	s.Go(func(context.Context) func() {
		theme, err := themes.Load(name, s.themeDir(), terminal)
		if err != nil {
			return func() { s.Fail(err) }
		}
		return func() {
			s.Theme, s.ThemeName = theme, name
			then()
		}
	})
}

func (s *Session) setBackground(light bool) {
	if light != s.Terminal.Light {
		s.Terminal.Light = light
		s.loadTheme(s.ThemeName, func() {})
	}
}

func (s *Session) toggleMouse() {
	if s.mouse = !s.mouse; s.mouse {
		s.restoreMouse()
		s.Say("The mouse clicks and scrolls")
		return
	}
	s.cmds = append(s.cmds, tea.DisableMouse)
	s.Say("The mouse selects text; ctrl+g takes it back")
}

// restoreMouse is needed whenever the terminal has been lent out.
func (s *Session) restoreMouse() {
	if s.mouse {
		s.cmds = append(s.cmds, tea.EnableMouseCellMotion)
	}
}

func (s *Session) redraw() { s.cmds = append(s.cmds, tea.ClearScreen) }

func (s *Session) suspend() {
	if s.Interactive && runtime.GOOS != "windows" {
		s.cmds = append(s.cmds, tea.Suspend)
	}
}
