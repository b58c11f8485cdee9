package pane

import (
	"time"

	"stormtui/tui/internal/shell"
)

const freshFor = 4 * time.Second

// Fresh remembers when things were first drawn, so that new ones stand out for
// a moment even if they came while another screen was shown.
type Fresh[K comparable] struct {
	seen, next map[K]time.Time
}

// Begin starts a pass over all that exists; what See is not given is forgotten.
func (f *Fresh[K]) Begin() { f.next = make(map[K]time.Time, len(f.seen)) }

// See notes that a thing exists.
func (f *Fresh[K]) See(key K) { f.next[key] = f.seen[key] }

// End finishes the pass, and has the screen redrawn when new things have aged.
func (f *Fresh[K]) End(s *shell.Session) {
	now, news := time.Now(), false
	for key, at := range f.next {
		if at.IsZero() {
			f.next[key], news = now, true
		}
	}
	if f.seen, f.next = f.next, nil; news {
		s.After(freshFor, func() {})
	}
}

// Is reports whether the thing has only just appeared.
func (f *Fresh[K]) Is(key K) bool { return time.Since(f.seen[key]) < freshFor }
