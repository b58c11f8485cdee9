package pane

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/tui/internal/ui"
)

const freshFor = 4 * time.Second

// Fresh remembers when things were first in view, so that new ones stand out for
// a moment even if they came while another screen was shown.
type Fresh[K comparable] struct {
	seen map[K]time.Time
}

// agedMsg only has the screen drawn again.
type agedMsg struct{}

// See takes all that exists now. Its command redraws once new things have aged.
func (f *Fresh[K]) See(keys []K) tea.Cmd {
	var redraw tea.Cmd
	next := make(map[K]time.Time, len(keys))
	for _, key := range keys {
		at, known := f.seen[key]
		if !known {
			at = time.Now()
			redraw = ui.After(freshFor, agedMsg{})
		}
		next[key] = at
	}
	f.seen = next
	return redraw
}

// Is reports whether the thing has only just appeared.
func (f *Fresh[K]) Is(key K) bool { return time.Since(f.seen[key]) < freshFor }
