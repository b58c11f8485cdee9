package shell

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/charmbracelet/x/ansi"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/widget"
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

// header shows as much as fits, giving up the least useful parts first.
func (m *Model) header() string {
	const levels = 5
	for level := 0; ; level++ {
		m.buttons = m.buttons[:0]
		left, right := m.tabLine(level), m.s.fileMark(level)+m.s.clusterMark(level)+" "
		if room := m.width - views.Width(left) - 1; views.Width(right) <= room || level == levels-1 {
			return views.Spread(left, views.Truncate(right, room), m.width)
		}
	}
}

func (m *Model) tabLine(level int) string {
	s, t := m.s, m.s.Theme
	line := ""
	for i, tab := range s.tabs {
		key, name := strconv.Itoa(i), " "+tab.name
		if i != s.current && (level >= 3 || i == 0 && level >= 1) {
			name = ""
		}
		text := " " + t.Key.Render(key) + t.Muted.Render(name) + " "
		if i == s.current {
			text = t.Tab.Render(" " + key + name + " ")
		}
		if i == 0 && level == 0 {
			text = " " + t.Strong.Render("stormtui") + " " + text
		}
		at := views.Rect{X: views.Width(line), W: views.Width(text), H: 1}
		m.buttons = append(m.buttons, button{at, func() { s.Show(tab.name) }})
		line += text
	}
	return line
}

// unopened reports that there is only the empty draft that a session starts with.
func (s *Session) unopened() bool { return s.file.loads == 1 && s.file.untitled && !s.Dirty() }

func (s *Session) fileMark(level int) string {
	if s.unopened() {
		return ""
	}
	t := s.Theme
	mark := views.Truncate(views.Clean(filepath.Base(s.Doc.File())), []int{40, 28, 20, 20, 12}[level])
	if s.Dirty() {
		mark += t.Warning.Render(" *")
	}
	if s.unkept.Load() {
		mark += t.Error.Render(" not kept")
	}
	running := s.Snapshot.Topology(s.Report.Topology.Name)
	switch {
	case running == nil || running.Status == cluster.Killed || running.Digest == "":
	case running.Digest != s.Report.Digest && level == 0:
		mark += t.Warning.Render(" ≠ differs from running")
	case running.Digest != s.Report.Digest:
		mark += t.Warning.Render(" ≠ running")
	case level < 2:
		mark += t.OK.Render(" ● running")
	default:
		mark += t.OK.Render(" ●")
	}
	return mark + "  "
}

func (s *Session) clusterMark(level int) string {
	t, snap := s.Theme, s.Snapshot
	if s.Connecting != "" {
		return t.Warning.Render("connecting to " + shownTarget(s.Connecting, level) + themes.GlyphEllipsis)
	}
	name := t.Accent.Render(shownTarget(s.Target, level))
	free, total := snap.Slots()
	switch {
	case snap.Stale != "":
		return name + t.Error.Render(" stale")
	case level == 0:
		return name + t.Muted.Render(fmt.Sprintf(" · %d of %d slots free", free, total))
	case level == 1:
		return name + t.Muted.Render(fmt.Sprintf(" · %d/%d free", free, total))
	}
	return name + t.Muted.Render(fmt.Sprintf(" %d/%d", free, total))
}

func shownTarget(target string, level int) string {
	return views.Truncate(views.Clean(topology.Mask("", topology.String(target)).String()), []int{48, 32, 24, 24, 12}[level])
}

// tally is the draft's findings and size, which are always in view.
func (s *Session) tally(width int) string {
	if s.unopened() && s.Showing() != BuildScreen {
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
		actions = append(actions, Action{Keys: []string{h.Key}, Label: views.Truncate(h.Label, 24), Footer: Always})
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
			if cmp.Or(actions[drop].key() == "?", a.Footer <= actions[drop].Footer && a.key() != "?") {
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
