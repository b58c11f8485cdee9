package shell

import (
	"slices"
	"strings"

	"stormtui/tui/internal/widget"
)

// Rank is an action's claim to the footer.
type Rank uint8

// The ranks. The zero Rank leaves an action to the help.
const (
	IfRoom Rank = iota + 1
	Often
	Always
)

// Action is something that a user can do. Keys, the footer, the help and the
// manual all read the same actions.
type Action struct {
	// Keys are spelt as Bubble Tea does, but " " as "space". The first is the one
	// shown. With none, the action is reached through the help.
	Keys []string
	// Label is a word or two for the footer, and Help a sentence.
	Label, Help string
	Footer      Rank
	// Disabled says why it cannot be done now. Of the actions that share a key,
	// the first that is not disabled runs.
	Disabled string
	// Run is nil for a key that the screen takes itself, listed only to be known.
	Run func()
}

// Unless returns why when the condition holds, for Action.Disabled.
func Unless(condition bool, why string) string {
	if condition {
		return why
	}
	return ""
}

func (a Action) key() string {
	if len(a.Keys) == 0 {
		return ""
	}
	return a.Keys[0]
}

// AddActions adds actions that work on every screen.
func (s *Session) AddActions(list func() []Action) { s.actions = append(s.actions, list) }

// Actions returns those of the current screen, then those of every screen.
func (s *Session) Actions() []Action { return slices.Concat(s.screen().Actions(), s.sharedActions()) }

func (s *Session) sharedActions() []Action {
	var actions []Action
	for _, list := range s.actions {
		actions = append(actions, list()...)
	}
	return slices.Concat(actions, s.documentActions(), s.tabActions(), s.shellActions())
}

// ActionGroup is the actions of one screen, or of all of them.
type ActionGroup struct {
	Title   string
	Actions []Action
}

// ActionGroups returns every action there is, for the manual.
func (s *Session) ActionGroups() []ActionGroup {
	groups := []ActionGroup{{"Everywhere", s.sharedActions()}}
	for _, t := range s.tabs {
		groups = append(groups, ActionGroup{t.name, t.screen.Actions()})
	}
	return groups
}

func (s *Session) documentActions() []Action {
	var save Rank
	if s.Showing() == BuildScreen {
		if save = IfRoom; s.Dirty() {
			save = Always
		}
	}
	return []Action{
		{Keys: []string{"ctrl+s"}, Label: "save", Help: "Write the draft to its file.", Footer: save, Disabled: s.NoDraft(), Run: func() { s.save(nil) }},
		{Keys: []string{"ctrl+w"}, Label: "save as", Help: "Write the draft to another file, and go on with that one.", Disabled: s.NoDraft(), Run: func() { s.saveAs(nil) }},
		{Keys: []string{"ctrl+o"}, Label: "open", Help: "Choose a topology or Flux file to open.", Run: s.ChooseFile},
		{Label: "new topology", Help: "Start an empty topology.", Run: s.AskNew},
	}
}

func (s *Session) shellActions() []Action {
	mouse := "mouse on"
	if s.mouse {
		mouse = "mouse off"
	}
	return []Action{
		{Keys: []string{"?", ":", "f1"}, Label: "help", Help: "Search all that can be done here, and do it.", Footer: Always, Run: s.openHelp},
		{Keys: []string{"↑↓←→", "hjkl"}, Label: "move", Help: "Move the cursor. PgUp and PgDn go by pages, g and G to the ends."},
		{Keys: []string{"ctrl+t"}, Label: "theme", Help: "Choose the colours: dark, light, high-contrast, colourless or your own.", Run: s.chooseTheme},
		{Keys: []string{"ctrl+g"}, Label: mouse, Help: "Toggle the mouse. While it is off, the terminal selects and copies text.", Run: s.toggleMouse},
		{Keys: []string{"ctrl+l"}, Label: "redraw", Help: "Paint the whole screen again.", Run: s.redraw},
		{
			Keys: []string{"ctrl+z"}, Label: "suspend", Help: "Go back to the shell until fg. The local cluster stops meanwhile.",
			Disabled: Unless(!s.Interactive, "this terminal has no job control"), Run: s.suspend,
		},
		{Keys: []string{"q", "ctrl+c"}, Label: "quit", Help: "Ask about unsaved work, drain what runs here, and leave.", Footer: Often, Run: s.askQuit},
	}
}

// perform runs the action that is meant, as things stand now, or says why it cannot.
func (s *Session) perform(meant func(Action) bool) {
	var refused *Action
	for _, a := range s.Actions() {
		switch {
		case a.Run == nil || !meant(a):
		case a.Disabled == "":
			a.Run()
			return
		case refused == nil:
			refused = &a
		}
	}
	if refused != nil {
		s.Warn(sentence(refused.Label) + ": " + refused.Disabled)
	}
}

func sentence(s string) string {
	if s == "" || s[0] >= 0x80 {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

func (s *Session) openHelp() {
	var usable, disabled []widget.Item
	for _, a := range s.Actions() {
		item := widget.Item{Tag: a.key(), Label: a.Label, Detail: a.Help, Help: a.Help, Disabled: a.Disabled}
		item.Pick = func() { s.perform(func(now Action) bool { return now.Label == a.Label && now.key() == a.key() }) }
		if len(a.Keys) > 1 {
			item.Help += " Also: " + strings.Join(a.Keys[1:], ", ") + "."
		}
		if a.Disabled == "" {
			usable = append(usable, item)
		} else {
			disabled = append(disabled, item)
		}
	}
	s.Open(&widget.Picker{
		Title: "Help: " + s.Showing(), Placeholder: "type to search; enter does it", Items: append(usable, disabled...),
	})
}
