package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// Rank is an action's claim to the footer.
type Rank uint8

// The ranks. The zero Rank leaves an action to the help.
const (
	IfRoom Rank = iota + 1
	Often
	Always
)

// When returns the rank while the condition holds, and otherwise none.
func (r Rank) When(condition bool) Rank {
	if condition {
		return r
	}
	return 0
}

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
	Run func() tea.Cmd
}

// Key returns the key that is shown, if there is one.
func (a Action) Key() string {
	if len(a.Keys) == 0 {
		return ""
	}
	return a.Keys[0]
}

// Binding returns the action as bubbles matches and shows it.
func (a Action) Binding() key.Binding {
	keys := slices.Clone(a.Keys)
	if i := slices.Index(keys, "space"); i >= 0 {
		keys[i] = " "
	}
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(a.Key(), a.Label))
}

// Unless returns why when the condition holds, for Action.Disabled.
func Unless(condition bool, why string) string {
	if condition {
		return why
	}
	return ""
}

// Local is the Run of an action that changes only its own model.
func Local(change func()) func() tea.Cmd {
	return func() tea.Cmd {
		change()
		return nil
	}
}

// Sentence starts s with a capital.
func Sentence(s string) string {
	if s == "" || s[0] >= 0x80 {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}
