package console

import (
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

func runes(text string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)} }

func alt(text string) tea.KeyMsg {
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Alt: true}
}

func TestKeysAroundTheTerminalsAnswerAreKept(t *testing.T) {
	for name, c := range map[string]struct {
		read []tea.KeyMsg
		want string
	}{
		"ended by BEL": {[]tea.KeyMsg{runes("ab"), alt("]"), runes("11;rgb:ffff/ffff/dddd"), {Type: tea.KeyCtrlG}, runes("c")}, "a b light c"},
		"ended by ST":  {[]tea.KeyMsg{alt("]"), runes("11;rg"), runes("b:1e/1e/2e"), alt(`\`), runes("d")}, "dark d"},
		"no answer":    {[]tea.KeyMsg{alt("]"), runes("q")}, "q"},
		"esc then j":   {[]tea.KeyMsg{alt("j")}, "esc j"},
		"cut mouse":    {[]tea.KeyMsg{alt("["), runes("<65;1"), runes("0;4Mj")}, "j"},
	} {
		if got := pressed(Keys{}, c.read...); got != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestWindowsModifiersAreNotEsc(t *testing.T) {
	got := pressed(Keys{Windows: true}, alt("\x00"), alt("@"), alt("["), runes("\x00"), runes("a"))
	if got != "@ [ a" {
		t.Errorf("got %q", got)
	}
	keys := Keys{Windows: true}
	if k := keys.Split(runes(" "), false)[0].(tea.KeyMsg); k.Type != tea.KeySpace {
		t.Errorf("a space is %v", k.Type)
	}
}

func pressed(keys Keys, read ...tea.KeyMsg) string {
	var got []string
	for _, k := range read {
		for _, msg := range keys.Split(k, false) {
			switch msg {
			case BackgroundMsg(true):
				got = append(got, "light")
			case BackgroundMsg(false):
				got = append(got, "dark")
			default:
				got = append(got, fmt.Sprint(msg))
			}
		}
	}
	return strings.Join(got, " ")
}
