package lesson_test

import (
	"regexp"
	"slices"
	"testing"

	"stormtui/engine/course"
	"stormtui/lang"
	"stormtui/tui"
	"stormtui/tui/internal/tuitest"
)

// title is a word with a capital at the start of a pane's title, or of one of its tabs.
var (
	topBorder = regexp.MustCompile(`╭ [^─]*`)
	title     = regexp.MustCompile(`[╭│] \[?([A-Z][a-z]+)\b`)
)

// TestEveryScreenHasChineseTitlesAndFits sees the titles that reading the source cannot.
func TestEveryScreenHasChineseTitlesAndFits(t *testing.T) {
	if err := lang.Use(lang.Chinese); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = lang.Use(lang.English) }() // English is always there
	terms := []string{"Task", "Tuple", "Supervisor", "Worker"}
	d := tuitest.Start(t, tuitest.Config{Options: tui.Options{File: "example:wordcount"}})
	d.Press("s").See("active")
	for _, screen := range []string{"0", "1", "2", "3", "4", "5"} {
		d.Press(screen)
		for _, key := range []string{"?", "esc", "tab", "tab", "tab", "tab", "tab", "tab", "tab"} {
			wantWhole(t, d.Press(key), course.Text{})
			for _, border := range topBorder.FindAllString(d.Screen(), -1) {
				for _, found := range title.FindAllStringSubmatch(border, -1) {
					if !slices.Contains(terms, found[1]) {
						t.Errorf("on screen %s, lang/zh has no entry for the title in %q", screen, border)
					}
				}
			}
		}
	}
}
