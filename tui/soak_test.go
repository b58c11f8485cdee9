package tui_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"stormtui/tui"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/tuitest"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// The soak must stay inside its folder and run no program: it types no path,
// backs out of the file chooser, and has an empty PATH.
var (
	soakKeys = append(strings.Split("aaccdDrotxwfnNibuUvyzF+-?hjklHLgGsS0111112345pm[]{:,9词", ""),
		"enter", "enter", "enter", "enter", "enter", "esc", "esc", "tab", "tab", "shift+tab", "space", "backspace", "delete",
		"up", "down", "down", "down", "left", "right", "right", "pgdown", "home", "end", "ctrl+s", "ctrl+f", "ctrl+u", "ctrl+t", "ctrl+l")
	soakPastes = []string{"word", "a, b", "{a: [1", "\x1b[31m\a", "q\nq\n", "统计 👍", strings.Repeat("long ", 60), "-1", "__x", "'"}
	soakSizes  = [][2]int{{1, 1}, {2, 40}, {200, 2}, {30, 8}, {31, 15}, {45, 20}, {80, 24}, {80, 24}, {80, 24}, {120, 30}}
)

func TestSoak(t *testing.T) {
	t.Setenv("PATH", "")
	for seed := range uint64(soakSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := tuitest.Start(t, tuitest.Config{Options: tui.Options{File: "demo.yaml"}, Files: map[string]string{"demo.yaml": pipeline}})
			random, size := rand.New(rand.NewPCG(seed, 1)), [2]int{80, 24}
			for step := 0; step < soakSteps && !d.Over(); step++ {
				switch n := random.IntN(100); {
				case n < 3:
					size = soakSizes[random.IntN(len(soakSizes))]
					d.Resize(size[0], size[1])
				case n < 8:
					d.Paste(soakPastes[random.IntN(len(soakPastes))])
				case n < 14:
					d.Click(random.IntN(size[0]), random.IntN(max(size[1]-2, 1))) // not the footer, which can quit
				case n < 16:
					d.Wheel(random.IntN(size[0]), random.IntN(size[1]), n == 14)
				default:
					d.Press(soakKeys[random.IntN(len(soakKeys))])
				}
				choosing := false
				d.Look(func(s shell.Status) {
					checkStatus(t, s, size[0], size[1])
					picker, ok := s.Dialog.(*widget.Picker)
					choosing = ok && strings.HasPrefix(picker.Title, "Open")
				})
				if choosing {
					size = [2]int{80, 24}
					d.Resize(size[0], size[1]).Press("esc")
				}
				if t.Failed() {
					t.Fatalf("at step %d:\n%s", step, d.Screen())
				}
			}
		})
	}
}

func checkStatus(t *testing.T, s shell.Status, width, height int) {
	// The lines are taken before the last cut to size, which would hide an overflow.
	lines := s.Lines()
	if len(lines) != height {
		t.Errorf("%d lines on a terminal of %d", len(lines), height)
	}
	for _, line := range lines {
		if views.Width(line) != width {
			t.Errorf("%d cells on a terminal of %d: %q", views.Width(line), width, line)
		}
	}
	if kept := s.Kept; s.Dirty && !s.Busy && (kept == nil || !bytes.Equal(kept.Text, s.Doc.Text())) {
		t.Errorf("the draft is not kept:\n%s", s.Doc.Text())
	}
	if !s.Modal && s.Settled != s.Doc {
		t.Error("a preview outlived its form")
	}
}

const (
	soakSeeds = 4
	soakSteps = 400
)
