package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"stormtui/engine/topology"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// Lines draws the whole terminal.
func (m *Model) Lines() []string {
	s, t := m.s, m.s.Theme
	m.buttons = m.buttons[:0]
	if m.tooSmall() {
		return views.Middle(views.Wrap(fmt.Sprintf("Too small: stormtui needs %dx%d", minWidth, minHeight), m.width), m.width, m.height)
	}
	footerRows := 1
	if m.width < 120 && m.height >= 20 {
		footerRows = 2
	}
	var banner []string
	if s.banner != nil {
		banner = s.banner(m.width)
		banner = views.Block(banner, m.width, min(len(banner), m.height/3))
	}
	m.body = views.Rect{Y: 1, W: m.width, H: m.height - 1 - footerRows - len(banner)}
	body := s.screen().View(m.body.W, m.body.H)
	if len(body) != m.body.H {
		body = views.Block(body, m.body.W, m.body.H)
	}
	if dialog := s.Dialog(); dialog != nil {
		body = m.overlay(body, dialog)
	}
	s.drawn = body
	body = s.toast.over(t, body, m.width)
	return slices.Concat([]string{m.header()}, body, banner, m.footer(footerRows))
}

// overlay dims the screen and lays the dialog on it. Its top stays put as it
// grows. Where there is room, a form leaves the graph that it changes in view.
func (m *Model) overlay(body []string, dialog widget.Dialog) []string {
	t := m.s.Theme
	block := dialog.View(t, m.body.W, m.body.H)
	if len(block) == 0 {
		return body
	}
	w, h := views.Width(block[0]), len(block)
	x, y, lit := max((m.body.W-w)/2, 0), max(min(m.body.H/6, m.body.H-h), 0), 0
	if third := m.body.H / 6 * 2; m.s.history.settled != nil && third+h <= m.body.H {
		y, lit = third, third
	}
	dimmed := slices.Clone(body)
	for i := lit; i < len(body); i++ {
		dimmed[i] = t.Border.Render(ansi.Strip(body[i]))
	}
	m.dialog = views.Rect{X: x, Y: m.body.Y + y, W: w, H: h}
	// A margin keeps the lines behind from running into the dialog's own.
	margin := min(x, 2)
	for i, line := range block {
		block[i] = views.Spaces(margin) + line + views.Spaces(margin)
	}
	return views.Overlay(dimmed, block, x-margin, y)
}

// tally is the draft's findings and size, which are always in view.
func (s *Session) tally(width int) string {
	if s.NoDraft() != "" {
		return ""
	}
	t, r, text := s.Theme, s.Report, ""
	for _, severity := range []topology.Severity{topology.Error, topology.Warning} {
		if n := r.Count(severity); n > 0 {
			style, glyph := views.Severity(t, severity)
			text += style.Render(glyph+" "+strconv.Itoa(n)) + "  "
		}
	}
	if width < 60 {
		return text + fmt.Sprintf("%dt %dw ", r.Tasks, r.Workers)
	}
	return text + views.Plural(r.Tasks, "task") + ", " + views.Plural(r.Workers, "worker") + " "
}

// footerActions returns what the keys do now.
func (s *Session) footerActions() []Action {
	var hints []widget.Hint
	if dialog := s.Dialog(); dialog != nil {
		hints = dialog.Hints()
	} else if s.filtering() {
		hints = []widget.Hint{{Key: "enter", Label: "keep the filter"}, {Key: "esc", Label: "clear it"}, {Key: "↑↓", Label: "move"}}
	}
	var actions []Action
	for _, h := range hints {
		label := h.Label[:strings.IndexAny(h.Label+";", ",;")] // the dialog itself has the rest
		actions = append(actions, Action{Keys: []string{h.Key}, Label: views.Truncate(label, 24), Footer: Always})
	}
	if hints != nil {
		return actions
	}
	taken := map[string]bool{"": true}
	for _, a := range s.Actions() {
		if a.Disabled == "" && !taken[a.key()] {
			if taken[a.key()] = true; a.Footer > 0 {
				actions = append(actions, a)
			}
		}
	}
	return actions
}

// footer drops the lowest-ranked actions, the last first, until the rest fit.
func (m *Model) footer(rows int) []string {
	actions, tally := m.s.footerActions(), m.s.tally(m.width)
	for {
		if lines, buttons, ok := m.flow(actions, rows, views.Width(tally)); ok {
			m.buttons = append(m.buttons, buttons...)
			lines[rows-1] = views.Spread(lines[rows-1], tally, m.width)
			return views.Block(lines, m.width, rows)
		}
		drop := 0
		for i, a := range actions {
			if actions[drop].key() == "?" || a.Footer <= actions[drop].Footer && a.key() != "?" {
				drop = i
			}
		}
		actions = slices.Delete(actions, drop, drop+1)
	}
}

func (m *Model) flow(actions []Action, rows, reserved int) (lines []string, buttons []button, ok bool) {
	lines = make([]string, rows)
	row, x := 0, 0
	for _, a := range actions {
		hint := views.KeyHint(m.s.Theme, a.key(), views.Clean(a.Label))
		w := views.Width(hint)
		if row < rows-1 && x+w+2 > m.width {
			row, x = row+1, 0
		}
		if row == rows-1 && x+w+3 > m.width-reserved {
			return nil, nil, false
		}
		if a.Run != nil {
			buttons = append(buttons, button{views.Rect{X: x + 1, Y: m.height - rows + row, W: w, H: 1}, a.Run})
		}
		lines[row] += " " + hint + " "
		x += w + 2
	}
	return lines, buttons, true
}
