package shell

import (
	"strings"
	"time"

	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/views"
)

const toastTime = 5 * time.Second

// toast is a passing message. The next key takes it away, and so does time,
// unless it is an error.
type toast struct {
	text     string
	severity topology.Severity
	timer    *time.Timer
}

// Say shows that something went well.
func (s *Session) Say(text string) { s.showToast(text, "") }

// Warn shows why something was not done.
func (s *Session) Warn(text string) { s.showToast(text, topology.Warning) }

// Fail shows an error until the next key.
func (s *Session) Fail(err error) { s.showToast(sentence(err.Error()), topology.Error) }

func (s *Session) showToast(text string, severity topology.Severity) {
	s.clearToast()
	s.toast = toast{text: text, severity: severity}
	if severity == topology.Error {
		return
	}
	var timer *time.Timer
	timer = s.After(toastTime, func() {
		if s.toast.timer == timer {
			s.clearToast()
		}
	})
	s.toast.timer = timer
}

func (s *Session) clearToast() {
	if s.toast.timer != nil {
		s.toast.timer.Stop()
	}
	s.toast = toast{}
}

// over lays the toast on the bottom of body, where a pane has its border.
func (m toast) over(t *themes.Theme, body []string, width int) []string {
	if m.text == "" {
		return body
	}
	style, glyph := t.OK, themes.GlyphOK
	if m.severity != "" {
		style, glyph = views.Severity(t, m.severity)
	}
	lines := views.Hang(" "+style.Render(glyph)+" ", strings.Join(views.Lines(m.text), "\n"), width-5)
	lines = lines[:min(len(lines), 6, len(body))]
	widest := 0
	for _, line := range lines {
		widest = max(widest, views.Width(line))
	}
	for i, line := range lines {
		lines[i] = t.Selected.Over(views.Fit(line, widest+1))
	}
	return views.Overlay(body, lines, 2, len(body)-len(lines))
}
