package build

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/document"
	"stormtui/tui/internal/draft"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// fluxRemedy returns what can be chosen to cure a problem of a Flux file, if anything.
func (b *Screen) fluxRemedy(p *document.Problem) (label string, choose func() tea.Cmd) {
	switch p.Code {
	case "placeholder-unresolved":
		return "choose a properties file", b.chooseProperties
	case "include-missing":
		return "add a folder to the classpath", b.chooseClasspath
	}
	return "", nil
}

func (b *Screen) fluxActions() []ui.Action {
	notFlux := ui.Unless(b.s.Doc.Format() != document.Flux, "the draft is not a Flux file")
	return []ui.Action{
		{Label: "properties file", Help: "Choose the file that gives a Flux file's placeholders their values.", Disabled: notFlux, Run: b.chooseProperties},
		{Label: "classpath", Help: "Add a folder in which a Flux file's included resources are looked for.", Disabled: notFlux, Run: b.chooseClasspath},
	}
}

// fluxRows show those choices among the topology's settings.
func (b *Screen) fluxRows() []row {
	if b.s.Doc.Format() != document.Flux {
		return nil
	}
	s, flux := b.s, b.s.Engine.Flux()
	rows := []row{b.adder("properties", "choose a file", b.chooseProperties)}
	if flux.Properties != "" {
		rows[0].value = views.Clean(s.Short(flux.Properties))
		rows[0].remove = widget.Give(setFlux(s, func(f *app.FluxSettings) { f.Properties = "" }))
	}
	for i, dir := range flux.Classpath {
		remove := setFlux(s, func(f *app.FluxSettings) { f.Classpath = slices.Delete(f.Classpath, i, i+1) })
		rows = append(rows, row{label: "classpath", value: views.Clean(s.Short(dir)), edit: b.chooseClasspath, remove: widget.Give(remove)})
	}
	return append(rows, b.adder("classpath", "add a folder", b.chooseClasspath))
}

func (b *Screen) chooseProperties() tea.Cmd {
	s := b.s
	return draft.Chooser{Title: "Properties file", Extensions: []string{".properties"}, Pick: func(path string) tea.Cmd {
		return setFlux(s, func(f *app.FluxSettings) { f.Properties = path })
	}}.Open(s)
}

func (b *Screen) chooseClasspath() tea.Cmd {
	s := b.s
	return draft.Chooser{Title: "Classpath", Folders: true, Pick: func(path string) tea.Cmd {
		return setFlux(s, func(f *app.FluxSettings) { f.Classpath = append(f.Classpath, path) })
	}}.Open(s)
}

func setFlux(s ui.State, change func(*app.FluxSettings)) tea.Cmd {
	return ui.Do(func() tea.Cmd {
		flux := s.Engine.Flux()
		flux.Classpath = slices.Clone(flux.Classpath)
		change(&flux)
		engine, err := s.Engine.WithFlux(flux)
		if err != nil {
			return ui.Fail(err)
		}
		return ui.Send(ui.EngineMsg{Engine: engine})
	})
}
