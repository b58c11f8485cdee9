package console

import (
	"io"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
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
		var got []string
		keys := Keys{OnBackground: func(light bool) { got = append(got, map[bool]string{true: "light", false: "dark"}[light]) }}
		for _, k := range c.read {
			for _, pressed := range keys.Split(k, false) {
				got = append(got, pressed.String())
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestThePainterWritesChangedLinesAndOnlyOnItsOwnScreen(t *testing.T) {
	var out strings.Builder
	p := NewPainter(&out)
	paint := func(fromBubbleTea, frame string) string {
		_, _ = io.WriteString(p, fromBubbleTea)
		out.Reset()
		p.Show(frame)
		p.Flush()
		return ansi.Strip(out.String())
	}
	for _, step := range [][3]string{
		{"", "one\ntwo", ""},
		{ansi.SetModeAltScreenSaveCursor, "one\ntwo", "onetwo"},
		{"", "one\n2", "2"},
		{ansi.EraseEntireScreen, "one\n2", "one2"},
		{ansi.ResetModeAltScreenSaveCursor, "in\nthe editor", ""},
	} {
		if got := paint(step[0], step[1]); got != step[2] {
			t.Errorf("after %q: painted %q, want %q", step[0], got, step[2])
		}
	}
}
