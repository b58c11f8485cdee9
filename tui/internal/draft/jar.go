package draft

import (
	"fmt"
	"path/filepath"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/document"
	"stormtui/tui/internal/ui"
)

func (m *Model) isJar() bool { return m.doc.Format() == document.Jar }

// refuseJar keeps text from ever being written over a jar.
func (m *Model) refuseJar(path string) tea.Cmd {
	switch {
	case m.isJar():
		return ui.Warn("Changes to a jar's topology are not saved; put them in its main. On quitting you can keep them as a draft")
	case filepath.Ext(path) == ".jar":
		return ui.Warn(m.s.Short(path) + " is a jar; ctrl+w saves the draft as another file")
	}
	return nil
}

// rereadJar takes a rebuilt jar's topology, with the user's changes over it.
func (m *Model) rereadJar(fresh document.Document) tea.Cmd {
	if !app.Rebuilt(m.doc, fresh) {
		return nil
	}
	doc, err := app.KeepOverlay(m.doc, fresh)
	if err != nil {
		return ui.Fail(fmt.Errorf("your changes do not fit the rebuilt jar: %w", err))
	}
	// Undo would lead to the topologies of the old build.
	m.history = history{}
	m.file.holds(fresh.Text())
	return m.setDoc(doc, ui.Say("Reloaded "+m.s.Short(doc.File())))
}
