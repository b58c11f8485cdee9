package shell

import (
	"context"
	"path/filepath"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app/drafts"
	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

const autoTheme = "auto"

type themeMsg struct {
	theme    *themes.Theme
	name     string
	terminal themes.Terminal
}

func (c Config) themeDir() string { return filepath.Join(c.ConfigDir, "themes") }

// firstTheme tries the theme last chosen, whose file may be gone by now.
func (m *Model) firstTheme() (err error) {
	c := &m.config
	if last := c.Draft.Keeper.Recall().Theme; c.ThemeName == "" && last != "" {
		m.state.Theme, err = themes.Load(last, c.themeDir(), c.Terminal)
		if err == nil {
			c.ThemeName = last
			return nil
		}
	}
	m.state.Theme, err = themes.Load(c.ThemeName, c.themeDir(), c.Terminal)
	return err
}

// loadTheme loads the theme that c names, and then runs then.
func loadTheme(c Config, then tea.Cmd) tea.Cmd {
	return ui.Do(func() tea.Cmd {
		theme, err := themes.Load(c.ThemeName, c.themeDir(), c.Terminal)
		if err != nil {
			return ui.Fail(err)
		}
		return tea.Sequence(ui.Send(themeMsg{theme, c.ThemeName, c.Terminal}), then)
	})
}

func (m *Model) chooseTheme() tea.Cmd {
	c := m.config
	return ui.Do(func() tea.Cmd {
		names := append([]string{autoTheme}, themes.Names(c.themeDir())...)
		picker := &widget.Picker{Title: "Theme", Start: max(slices.Index(names, c.ThemeName), 0)}
		for _, name := range names {
			picker.Items = append(picker.Items, themeItem(c, name))
		}
		c.Terminal.ASCII = !c.Terminal.ASCII
		picker.Items = append(picker.Items, widget.Item{
			Label: "ASCII or Unicode", Detail: "switch the glyphs that lines are drawn with", Pick: widget.Give(loadTheme(c, nil)),
		})
		return ui.Open(picker)
	})
}

func themeItem(c Config, name string) widget.Item {
	about := map[string]string{
		autoTheme: "dark or light, to suit the terminal", themes.Dark: "for a dark background", themes.Light: "for a light background",
		themes.HighContrast: "bold and bright, with nothing dimmed", themes.Colourless: "bold and reverse only",
	}
	c.ThemeName = name
	remember := ui.Go(func(context.Context) tea.Cmd {
		_ = c.Draft.Keeper.Remember(func(m *drafts.Memory) { m.Theme = name }) // a convenience, not worth an interruption
		return nil
	})
	return widget.Item{Label: name, Detail: about[name], Pick: widget.Give(loadTheme(c, remember))}
}

func (m *Model) setBackground(light bool) tea.Cmd {
	c := m.config
	if light == c.Terminal.Light {
		return nil
	}
	c.Terminal.Light = light
	return loadTheme(c, nil)
}
