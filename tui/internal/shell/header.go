package shell

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/themes"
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
		m.buttons = m.buttons[:0]
		left, right := m.tabLine(level), m.s.fileMark(level)+m.s.clusterMark(level)+" "
		if room := m.width - views.Width(left) - 1; views.Width(right) <= room || level == noTabNames {
			return views.Spread(left, views.Truncate(right, room), m.width)
		}
	}
}

func (m *Model) tabLine(level squeeze) string {
	s, t := m.s, m.s.Theme
	line := ""
	if level == roomy {
		line = " " + t.Strong.Render("stormtui") + " "
	}
	for i, tab := range s.tabs {
		key, name := strconv.Itoa(i), " "+tab.name
		if i != s.current && (level >= noTabNames || i == 0 && level >= shortWords) {
			name = ""
		}
		text := " " + t.Key.Render(key) + t.Muted.Render(name) + " "
		if i == s.current {
			text = t.Tab.Render(" " + key + name + " ")
		}
		at := views.Rect{X: views.Width(line), W: views.Width(text), H: 1}
		m.buttons = append(m.buttons, button{at, func() { s.Show(tab.name) }})
		line += text
	}
	return line
}

// unopened reports that there is only the empty draft that a session starts with.
func (s *Session) unopened() bool { return s.file.loads == 1 && s.file.untitled && !s.Dirty() }

// NoDraft says why there is no draft to save or submit, for Action.Disabled.
// The first, empty one counts only where it is in view.
func (s *Session) NoDraft() string {
	return Unless(s.unopened() && s.Showing() != BuildScreen, "no topology is open; ctrl+o opens a file, and 1 builds one")
}

func (s *Session) fileMark(level squeeze) string {
	if s.unopened() {
		return ""
	}
	name, width := filepath.Base(s.Doc.File()), 32
	if level >= shortNames {
		name, width = strings.TrimSuffix(strings.TrimPrefix(name, app.ExamplePrefix), filepath.Ext(name)), 12
	}
	mark := views.Truncate(views.Clean(name), width)
	if s.Dirty() {
		mark += s.Theme.Warning.Render(" *")
	}
	if s.unkept.Load() {
		mark += s.Theme.Error.Render(" not kept")
	}
	return mark + s.runningMark(level) + "  "
}

// runningMark says whether the draft is what the cluster runs under its name.
func (s *Session) runningMark(level squeeze) string {
	t, running := s.Theme, s.Snapshot.Topology(s.Report.Topology.Name)
	if running == nil || running.Status == cluster.Killed || running.Digest == "" {
		return ""
	}
	switch same := running.Digest == s.Report.Digest; {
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

func (s *Session) clusterMark(level squeeze) string {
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
