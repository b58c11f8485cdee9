// Package storeview is the Store screen: the live tree of nodes, and the nimbus
// directory. It serves the application and is not a stable API.
package storeview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/shell"
	"stormtui/views"
)

// Screen shows the store as it is, or as it was after a step.
type Screen struct {
	*pane.Set
	s *shell.Session
	c *control.Control

	tree, content *pane.Pane
	rows          []row
	open          map[string]bool
	fresh         pane.Fresh[string]
	// made is what rows were made from, and opened the topology last opened at.
	made   source
	opened string

	// past, if set, is shown instead of the live store, and moment says when it was.
	past   cluster.Node
	moment string
	// wanted is the path that the cursor goes to next.
	wanted string

	read    reading
	reading bool
}

type source struct {
	snapshot *cluster.Snapshot
	filtered bool
}

// reading is a node's content, which is decoded in the background.
type reading struct {
	path     string
	modified int64
	lines    []string
	// wrapped is lines at width.
	wrapped []string
	width   int
}

// New returns the screen.
func New(s *shell.Session, c *control.Control) *Screen {
	m := &Screen{s: s, c: c, open: map[string]bool{storeRoot: true, diskRoot: true}}
	m.tree = &pane.Pane{Name: "Nodes", Draw: m.drawTree, Enter: m.enter, Key: m.treeKey}
	m.content = &pane.Pane{Name: "Content", Draw: m.drawContent, Scrolls: true}
	m.Set = pane.NewSet(s, m.tree, m.content)
	return m
}

// ShowPast opens the screen on the store as it was after a step, at the first node that it wrote.
func (m *Screen) ShowPast(step cluster.Step) {
	m.s.Show(control.StoreScreen)
	m.past, m.moment, m.made, m.read = step.Store, "after "+step.Name, source{}, reading{}
	for _, top := range step.Store.Children() {
		m.open[storeRoot+"/"+top.Name()] = top.Stat().Children <= few
	}
	for _, w := range step.Wrote {
		if !w.Disk && w.Op != cluster.Removed {
			m.wanted = cmp.Or(m.wanted, storeRoot+w.Path)
		}
	}
	m.open[parent(m.wanted)] = true
}

// Shown implements shell.Shower.
func (m *Screen) Shown() { m.past, m.made = nil, source{} }

// few is how many children a node may have and still be opened unasked.
const few = 8

func (m *Screen) selected() (row, bool) {
	if i, ok := m.tree.List.Selected(); ok {
		return m.rows[i], true
	}
	return row{}, false
}

// refresh keeps the cursor on its node, except to open a topology that is new.
func (m *Screen) refresh() {
	snap := m.s.Snapshot
	from := source{snap, m.tree.List.Filter() != ""}
	if from == m.made {
		return
	}
	at, _ := m.selected()
	if n := len(snap.Topologies); n > 0 && m.past == nil && snap.Topologies[n-1].ID != m.opened {
		m.opened = snap.Topologies[n-1].ID
		at.path = m.openNewest()
	}
	at.path, m.wanted = cmp.Or(m.wanted, at.path), ""
	isOpen := func(path string) bool { return from.filtered || m.open[path] }
	if m.past != nil {
		m.rows = flatten(m.rows[:0], m.past, storeRoot, 0, isOpen)
	} else {
		m.rows = flatten(flatten(m.rows[:0], snap.Store, storeRoot, 0, isOpen), snap.Disk, diskRoot, 0, isOpen)
	}
	m.made = from
	m.tree.List.SetItems(len(m.rows), func(i int) string { return m.rows[i].shownPath() })
	for ; at.path != ""; at.path = parent(at.path) {
		if i := slices.IndexFunc(m.rows, func(r row) bool { return r.path == at.path }); i >= 0 {
			top := m.tree.List.Top
			m.tree.List.Select(i)
			m.tree.List.Top = top // drawing scrolls, once it knows the height
			break
		}
	}
	m.fresh.Begin()
	for _, r := range m.rows {
		m.fresh.See(r.path)
	}
	m.fresh.End(m.s)
}

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// openNewest opens the nodes that lead to the newest topology, and returns its assignment's path.
func (m *Screen) openNewest() string {
	for _, top := range []string{"assignments", "supervisors", "taskbeats", "tasks", "topology"} {
		m.open[storeRoot+"/"+top] = true
	}
	m.open[diskRoot+"/stormdist"], m.open[diskRoot+"/stormdist/"+m.opened] = true, true
	return storeRoot + "/assignments/" + m.opened
}

func (m *Screen) setOpen(r row, open bool) { m.open[r.path], m.made = open, source{} }

func (m *Screen) enter() {
	if r, ok := m.selected(); ok && r.node.Stat().Children > 0 {
		m.setOpen(r, !r.open)
	} else {
		m.SetFocus(m.content)
	}
}

func (m *Screen) treeKey(k tea.KeyMsg) bool {
	r, ok := m.selected()
	dx, _, _ := pane.Direction(k)
	switch {
	case !ok || dx == 0:
		return false
	case dx > 0 || r.open:
		m.setOpen(r, dx > 0)
	default:
		m.tree.List.Select(max(slices.IndexFunc(m.rows, func(other row) bool { return other.path == parent(r.path) }), 0))
	}
	return true
}

// View implements shell.Screen.
func (m *Screen) View(width, height int) []string {
	m.refresh()
	trouble := m.c.Trouble(width)
	return append(trouble, m.Draw(views.Rect{Y: len(trouble), W: width, H: height - len(trouble)}, func(area views.Rect) []string {
		left, right := area.CutLeft(min(area.W*9/20+2, 64))
		return views.Beside(pane.Place(left, m.tree), pane.Place(right, m.content))
	})...)
}

func (m *Screen) drawTree() []string {
	t := m.s.Theme
	title, empty := "", "The store is empty."
	if m.past != nil {
		title = t.Warning.Render("Nodes " + views.Clean(m.moment))
	}
	if m.s.Snapshot.Kind == cluster.Storm {
		empty = "Apache Storm does not show its ZooKeeper or its disk through Nimbus."
	}
	return m.tree.Table(pane.Content{
		Title: title, Empty: empty, Columns: []views.Column{{Flex: true, Width: 22}, {Right: true, Optional: true}},
		Cells: func(i int) []string {
			r := m.rows[i]
			stat, style, name, sign := r.node.Stat(), t.Text, views.Clean(r.node.Name()), "  "
			size := views.Bytes(int64(stat.Size))
			switch {
			case r.open:
				sign, size = "▾ ", ""
			case stat.Children > 0:
				sign, size = "› ", views.Plural(stat.Children, "node")
			case stat.Size == 0:
				style, size = t.Muted, ""
			}
			switch {
			case r.depth == 0:
				style, name = t.Strong, map[string]string{storeRoot: "store", diskRoot: "nimbus directory"}[r.path]
			case m.fresh.Is(r.path) && r.depth > 1:
				style = t.Fresh
			case stat.Ephemeral:
				style = t.Label
			}
			if m.made.filtered {
				return []string{style.Render(views.Clean(r.shownPath())), t.Faint.Render(size)}
			}
			return []string{views.Spaces(r.depth) + t.Faint.Render(sign) + style.Render(name), t.Faint.Render(size)}
		},
	})
}

func (m *Screen) drawContent() []string {
	t, inner := m.s.Theme, m.content.At.Inner()
	r, ok := m.selected()
	if !ok {
		return m.content.Text("", "", nil)
	}
	stat := r.node.Stat()
	m.fetch(r, stat)
	facts := []string{views.Bytes(int64(stat.Size))}
	if strings.HasPrefix(r.path, storeRoot) {
		facts = append(facts, fmt.Sprintf("version %d", stat.Version))
	}
	if stat.Ephemeral {
		facts = append(facts, "ephemeral")
	}
	if m.read.width != inner.W {
		m.read.width, m.read.wrapped = inner.W, wrapIndented(m.read.lines, inner.W)
	}
	frame := m.content.Frame(views.TruncateStart(views.Clean(r.shownPath()), inner.W-2))
	frame.Foot = strings.Join(facts, ", ")
	lines := m.read.wrapped
	if stat.Size == 0 && m.read.path == r.path && len(lines) <= 1 {
		lines = pane.Message(t, strings.TrimSpace(purpose(r.path)+"\n\nNo data. It holds "+views.Plural(stat.Children, "node")+"."), inner.W, inner.H)
	}
	return m.content.Scroll.Draw(t, frame, lines, m.content.At.W, m.content.At.H)
}

// fetch decodes the node unless that is done. The last content stays meanwhile,
// so that no frame is blank.
func (m *Screen) fetch(r row, stat cluster.NodeStat) {
	if m.reading || m.read.path == r.path && m.read.modified == stat.Modified {
		return
	}
	m.reading = true
	t, width := m.s.Theme, m.content.At.Inner().W
	m.s.Go(func(context.Context) func() {
		lines := views.Lines(r.node.Content())
		for i, line := range lines {
			lines[i] = colourKey(t, line)
		}
		if about := purpose(r.path); about != "" && stat.Size > 0 {
			lines = append([]string{t.Muted.Render(about), ""}, lines...)
		}
		read := reading{r.path, stat.Modified, lines, wrapIndented(lines, width), width}
		return func() {
			if m.read.path != r.path {
				m.content.Scroll.Top = 0
			}
			m.reading, m.read = false, read
		}
	})
}

// Actions implements shell.Screen.
func (m *Screen) Actions() []shell.Action {
	return slices.Concat([]shell.Action{
		{
			Keys: []string{"esc"}, Label: "back to the step", Help: "Leave the store as it was, and go back to the submission.", Footer: shell.Always,
			Disabled: shell.Unless(m.past == nil, "this is the live store"), Run: func() { m.s.Show(control.SubmitScreen) },
		},
		{Keys: []string{"enter", "←→"}, Label: "open or close", Help: "Show or hide the nodes under this one, or go to its content.", Footer: shell.Often, Run: m.enter},
	}, m.c.ClockActions(), m.PaneActions())
}
