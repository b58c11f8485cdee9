package draft

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/document"
	"stormtui/tui/internal/ui"
)

// classes is how the loading of the draft's Java classes stands.
type classes struct {
	loading bool
	// tried is the last draft whose classes were asked for, so that a failure is not tried again unasked.
	tried document.Document
}

type classesLoadedMsg struct {
	err error
	// asked is set when a key started it.
	asked bool
}

func (m *Model) loadClassesAction() ui.Action {
	return ui.Action{
		Keys: []string{"V"}, Label: "load classes", Help: "Load the draft's Java classes in a JVM and check them. This runs their code.",
		Disabled: ui.Unless(!app.HasClasses(m.doc), "the draft has no Java classes to load"),
		Footer:   ui.IfRoom.When(m.s.Screen == ui.BuildScreen && app.HasClasses(m.doc)),
		Run:      func() tea.Cmd { return tea.Batch(ui.Say("Loading the classes…"), m.loadClasses(true)) },
	}
}

// loadDueClasses follows edits of the Java objects, once the user has asked for them to be loaded.
func (m *Model) loadDueClasses() tea.Cmd {
	if m.s.Modal || m.classes.tried == m.doc || !m.s.Engine.ClassesAreDue(m.doc) {
		return nil
	}
	return m.loadClasses(false)
}

func (m *Model) loadClasses(asked bool) tea.Cmd {
	if m.classes.loading {
		return nil
	}
	m.classes = classes{loading: true, tried: m.doc}
	engine, doc := m.s.Engine, m.doc
	return ui.Go(func(ctx context.Context) tea.Cmd {
		return ui.Send(classesLoadedMsg{engine.LoadClasses(ctx, doc), asked})
	})
}

func (m *Model) classesLoaded(msg classesLoadedMsg) tea.Cmd {
	m.classes.loading = false
	if msg.err != nil {
		return ui.Fail(msg.err)
	}
	if msg.asked {
		m.check.then = append(m.check.then, ui.Say("Loaded the classes"))
	}
	return m.startCheck()
}
