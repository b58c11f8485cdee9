package shell

import (
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/lang"
	"stormtui/tui/internal/submit"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// performMsg names an action to run, as things stand when it arrives. Its label is as shown.
type performMsg struct{ key, label string }

func (msg performMsg) names(a ui.Action) bool {
	return a.Key() == msg.key && lang.Text(a.Label) == msg.label
}

func performLater(a ui.Action) tea.Cmd { return ui.Send(performMsg{a.Key(), a.Label}) }

// actions returns those of the current screen, then those of every screen.
func (m *Model) actions() []ui.Action { return slices.Concat(m.screen().Actions(), m.sharedActions()) }

func (m *Model) sharedActions() []ui.Action {
	return slices.Concat(m.connections.Actions(), submit.Actions(m.state), m.lesson.Actions(), m.draft.Actions(), tabActions(), m.ownActions())
}

// ActionGroup is the actions of one screen, or of all of them.
type ActionGroup struct {
	Title   string
	Actions []ui.Action
}

// ActionGroups returns every action there is, for the manual.
func (m *Model) ActionGroups() []ActionGroup {
	groups := []ActionGroup{{"Everywhere", m.sharedActions()}}
	for _, name := range ui.Screens {
		groups = append(groups, ActionGroup{name, m.screens[name].Actions()})
	}
	return groups
}

func tabActions() []ui.Action {
	actions := make([]ui.Action, len(ui.Screens))
	for i, name := range ui.Screens {
		actions[i] = ui.Action{
			Keys: []string{strconv.Itoa(i)}, Label: name + " screen", Help: "Switch to the " + name + " screen.", Run: widget.Give(ui.Show(name)),
		}
	}
	return actions
}

func (m *Model) ownActions() []ui.Action {
	mouse := "mouse on"
	if m.input.mouse {
		mouse = "mouse off"
	}
	return []ui.Action{
		{Keys: []string{"?", ":", "f1"}, Label: "help", Help: "Search all that can be done here, and do it.", Footer: ui.Always, Run: m.openHelp},
		{Keys: []string{"↑↓←→", "hjkl"}, Label: "move", Help: "Move the cursor. PgUp and PgDn go by pages, g and G to the ends."},
		{Keys: []string{"ctrl+t"}, Label: "theme", Help: "Choose the colours: dark, light, high-contrast, colourless or your own.", Run: m.chooseTheme},
		{Keys: []string{"ctrl+g"}, Label: mouse, Help: "Toggle the mouse. While it is off, the terminal selects and copies text.", Run: m.toggleMouse},
		{Keys: []string{"ctrl+l"}, Label: "redraw", Help: "Paint the whole screen again.", Run: widget.Give(tea.ClearScreen)},
		{
			Keys: []string{"ctrl+z"}, Label: "suspend", Help: "Go back to the shell until fg. The local cluster stops meanwhile.",
			Disabled: ui.Unless(!m.config.Interactive, "this is not a terminal"), Run: m.suspend,
		},
		{Keys: []string{"q", "ctrl+c"}, Label: "quit", Help: "Ask about unsaved work, drain what runs here, and leave.", Footer: ui.Often, Run: m.askQuit},
	}
}

// perform runs the action that is meant, or says why it cannot.
func (m *Model) perform(meant func(ui.Action) bool) tea.Cmd {
	var refusal tea.Cmd
	for _, a := range m.actions() {
		switch {
		case a.Run == nil || !meant(a):
		case a.Disabled == "":
			return a.Run()
		case refusal == nil:
			refusal = ui.Warn(ui.Sentence(lang.Text(a.Label)) + ": " + lang.Text(a.Disabled))
		}
	}
	return refusal
}

func (m *Model) openHelp() tea.Cmd {
	var usable, disabled []widget.Item
	for _, a := range m.actions() {
		english := a.Label
		a.Label, a.Help = lang.Text(a.Label), lang.Text(a.Help)
		item := widget.Item{Tag: a.Key(), Label: a.Label, Detail: a.Help, Help: a.Help, Disabled: a.Disabled, Pick: widget.Give(performLater(a))}
		if len(a.Keys) > 1 {
			item.Help += " " + lang.Textf("Also: %s.", strings.Join(a.Keys[1:], ", "))
		}
		if a.Label != english { // so that the manual's word finds it too
			item.Help += " (" + english + ")"
		}
		if a.Disabled == "" {
			usable = append(usable, item)
		} else {
			disabled = append(disabled, item)
		}
	}
	return ui.Open(&widget.Picker{
		Title: lang.Text("Help: " + m.state.Screen), Placeholder: "type to search; enter does it", Items: append(usable, disabled...),
	})
}
