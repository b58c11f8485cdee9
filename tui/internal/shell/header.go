package shell

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/views"
)

// squeeze is how much the header has given up to fit. Each level includes those before it.
type squeeze int

const (
	roomy squeeze = iota
	noBrand
	shortWords
	noSlots
	shortNames
	marksOnly
	noTabNames
)

func (m *Model) header() string {
	for level := roomy; ; level++ {
		m.frame.buttons = m.frame.buttons[:0]
		left, right := m.tabLine(level), fileMark(m.state, level)+clusterMark(m.state, level)+" "
		if room := m.frame.width - views.Width(left) - 1; views.Width(right) <= room || level == noTabNames {
			return views.Spread(left, views.Truncate(right, room), m.frame.width)
		}
	}
}

func (m *Model) tabLine(level squeeze) string {
	s, t := m.state, m.state.Theme
	line := ""
	if level == roomy {
		line = " " + t.Strong.Render("stormtui") + " "
	}
	for i, tab := range ui.Screens {
		key, name := strconv.Itoa(i), " "+lang.Text(tab)
		if tab != s.Screen && (level >= noTabNames || i == 0 && level >= shortWords) {
			name = ""
		}
		text := " " + t.Key.Render(key) + t.Muted.Render(name) + " "
		if tab == s.Screen {
			text = t.Tab.Render(" " + key + name + " ")
		}
		at := views.Rect{X: views.Width(line), W: views.Width(text), H: 1}
		m.frame.buttons = append(m.frame.buttons, button{at, ui.Show(tab)})
		line += text
	}
	return line
}

func fileMark(s ui.State, level squeeze) string {
	if s.Unopened {
		return ""
	}
	name, width := filepath.Base(s.Doc.File()), 32
	if level >= shortNames {
		name, width = strings.TrimSuffix(strings.TrimPrefix(name, app.ExamplePrefix), filepath.Ext(name)), 12
	}
	mark := views.Truncate(views.Clean(name), width)
	if s.Dirty {
		mark += s.Theme.Warning.Render(" *")
	}
	if s.Unkept {
		mark += s.Theme.Error.Render(" not kept")
	}
	return mark + runningMark(s, level) + "  "
}

// runningMark says whether the draft is what the cluster runs under its name.
func runningMark(s ui.State, level squeeze) string {
	t, running := s.Theme, s.Snapshot.Topology(s.Report.Topology.Name)
	if running == nil || running.Status == cluster.Killed || running.Status == cluster.Inactive && running.Trouble != "" || running.Digest == "" {
		return ""
	}
	switch same := !s.Differs; {
	case same && t.ASCII: // where the dot would be the mark of unsaved work
		return t.OK.Render(" =")
	case same && level >= shortWords:
		return t.OK.Render(" ●")
	case same:
		return t.OK.Render(" ● running")
	case level >= marksOnly:
		return t.Warning.Render(" ≠")
	case level >= shortWords:
		return t.Warning.Render(" ≠ running")
	}
	return t.Warning.Render(" ≠ differs from running")
}

func clusterMark(s ui.State, level squeeze) string {
	t := s.Theme
	if s.Connecting != "" {
		if level >= marksOnly {
			return t.Warning.Render("connecting" + themes.GlyphEllipsis)
		}
		return t.Warning.Render("connecting " + shownTarget(s.Connecting, level))
	}
	name := t.Accent.Render(shownTarget(s.Target, level))
	free, total := s.Snapshot.Slots()
	switch {
	case s.Snapshot.Stale != "":
		return name + t.Error.Render(" stale")
	case level >= noSlots:
		return name
	case level >= shortWords:
		return name + t.Muted.Render(fmt.Sprintf(" %d/%d", free, total))
	}
	return name + t.Muted.Render(fmt.Sprintf(" · %d of %d slots free", free, total))
}

func shownTarget(target string, level squeeze) string {
	width := 48
	if level >= marksOnly {
		width = 10
	} else if level >= shortNames {
		width = 18
	}
	return views.Truncate(views.Clean(topology.Mask("", topology.String(target)).String()), width)
}
