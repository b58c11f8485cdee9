package console

import (
	"regexp"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"
)

// BackgroundQuery asks the terminal for its background colour. Nothing waits
// for the answer: if one comes, it arrives among the keys.
const BackgroundQuery = "\x1b]11;?\a"

var (
	// A reply, or a mouse report that was cut in two, as far as it has come.
	unfinished = regexp.MustCompile(`^(\](1(1(;(r(g(b(a?(:[0-9a-fA-F/]{0,19})?)?)?)?)?)?)?)?|\[(<[0-9;]{0,14})?)$`)
	mouseEnd   = regexp.MustCompile(`^\[<[0-9;]+[Mm]$`)
	background = regexp.MustCompile(`^\]11;rgba?:([[:xdigit:]]{1,4})/([[:xdigit:]]{1,4})/([[:xdigit:]]{1,4})`)
)

// Keys turns what Bubble Tea read into the keys that were pressed. Fast typing
// arrives as one key of many runes, Esc and the key after it as one with Alt,
// and the terminal's replies as runes that would run commands.
type Keys struct {
	// OnBackground hears whether the terminal's background is light.
	OnBackground func(light bool)

	sequence string
}

// Split returns the presses in k. A paste stays whole. While typing, Alt keeps
// its meaning for the keys that move by words.
func (ks *Keys) Split(k tea.KeyMsg, typing bool) []tea.KeyMsg {
	if k.Paste {
		return []tea.KeyMsg{k}
	}
	if k.Type != tea.KeyRunes {
		return ks.one(nil, k, typing)
	}
	var keys []tea.KeyMsg
	for _, r := range k.Runes {
		keys = ks.one(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: k.Alt}, typing)
	}
	return keys
}

func (ks *Keys) one(keys []tea.KeyMsg, k tea.KeyMsg, typing bool) []tea.KeyMsg {
	if ks.sequence != "" && ks.continues(k) {
		return keys
	}
	switch name := k.String(); {
	case name == "alt+]" || name == "alt+[":
		ks.sequence = string(k.Runes)
		return keys
	case !k.Alt, typing && movesByWord(name):
		return append(keys, k)
	}
	k.Alt = false
	return append(keys, tea.KeyMsg{Type: tea.KeyEsc}, k)
}

func movesByWord(name string) bool {
	return name == "alt+b" || name == "alt+f" || name == "alt+left" || name == "alt+right" || name == "alt+backspace"
}

// continues reports whether k belongs to the sequence under way.
func (ks *Keys) continues(k tea.KeyMsg) bool {
	sequence := ks.sequence
	ks.sequence = ""
	if k.Type == tea.KeyCtrlG || k.String() == `alt+\` {
		if rgb := background.FindStringSubmatch(sequence); rgb != nil && ks.OnBackground != nil {
			ks.OnBackground(0.299*channel(rgb[1])+0.587*channel(rgb[2])+0.114*channel(rgb[3]) > 0.5)
		}
		return true
	}
	if k.Type != tea.KeyRunes || k.Alt {
		return false
	}
	if sequence += string(k.Runes); unfinished.MatchString(sequence) {
		ks.sequence = sequence
		return true
	}
	return mouseEnd.MatchString(sequence)
}

func channel(digits string) float64 {
	n, _ := strconv.ParseUint(digits, 16, 16) // the pattern let only hex digits through
	return float64(n) / float64(int(1)<<(4*len(digits))-1)
}
