package pane

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/live"
)

// Follow is SetItems for a list that grows at its end: the cursor stays on the
// newest item until it is moved off it.
func (p *Pane) Follow(n int, text func(item int) string) {
	atEnd := p.List.Cursor >= p.List.Len()-1
	p.List.SetItems(n, text)
	if atEnd {
		p.List.Move(n)
	}
}

// Entry is an item of a feed: a few short cells, then a text of any length.
type Entry struct {
	Head []string
	Text string
	// Open shows all of it.
	Open func() tea.Cmd
}

// feed is the rows of a pane of entries, whose texts are wrapped.
type feed struct {
	made struct {
		snapshot *cluster.Snapshot
		theme    *themes.Theme
		width    int
		subject  string
	}
	entries []Entry
	columns []views.Column
	rows    []feedRow
}

type feedRow struct {
	entry int
	cells []string
}

// Feed returns a pane that follows a growing list. Its entries are asked for
// again when the snapshot changes, or the subject that about returns. s is the
// screen's own copy of the State.
func Feed(s *ui.State, name string, about func() (subject string, c Content), entries func() []Entry) *Pane {
	var f feed
	p := &Pane{Name: name}
	p.Draw = func() string {
		subject, content := about()
		now := f.made
		now.snapshot, now.theme, now.width, now.subject = s.Snapshot, s.Theme, p.At.Inner().W, subject
		if now != f.made {
			f.made, f.entries = now, entries()
			f.wrap(now.width - views.MarkerWidth)
			p.Follow(len(f.rows), func(i int) string {
				e := f.entries[f.rows[i].entry]
				return ansi.Strip(strings.Join(e.Head, " ") + " " + e.Text)
			})
		}
		content.Quiet, content.Columns, content.Cells = true, f.columns, func(i int) []string { return f.rows[i].cells }
		return p.Table(content)
	}
	p.Enter = func() tea.Cmd {
		if i, ok := p.List.Selected(); ok {
			return f.entries[f.rows[i].entry].Open()
		}
		return nil
	}
	return p
}

// wrap gives each entry up to three rows. Heads give way, the first first,
// until the texts have half the width.
func (f *feed) wrap(width int) {
	const most, gap = 3, 2
	var widths []int
	for _, e := range f.entries {
		widths = append(widths, make([]int, max(len(e.Head)-len(widths), 0))...)
		for i, cell := range e.Head {
			widths[i] = max(widths[i], views.Width(cell))
		}
	}
	room, first := width, 0
	for _, w := range widths {
		room -= w + gap
	}
	for ; room < width/2 && first < len(widths); first++ {
		room += widths[first] + gap
	}
	f.columns, f.rows = nil, f.rows[:0]
	for _, w := range widths[first:] {
		f.columns = append(f.columns, views.Column{Width: w})
	}
	f.columns = append(f.columns, views.Column{Flex: true})
	for i, e := range f.entries {
		head, lines := e.Head[first:], []string{e.Text}
		if views.Width(e.Text) > room {
			lines = views.Wrap(views.Truncate(e.Text, most*room), max(room, 1))
		}
		if len(lines) > most {
			lines = append(lines[:most-1], strings.Join(lines[most-1:], " "))
		}
		for _, line := range lines {
			f.rows = append(f.rows, feedRow{i, append(slices.Clip(head), line)})
			head = make([]string, len(head))
		}
	}
}

// Timeline returns a pane of the cluster's events: those of the topology that
// only names and of the cluster itself, or all if it names none.
func Timeline(s *ui.State, only func() string) *Pane {
	about := func() (string, Content) { return only(), Content{Empty: "Nothing has happened yet."} }
	return Feed(s, "Timeline", about, func() (entries []Entry) {
		for _, e := range s.Snapshot.Events {
			if name := only(); name == "" || e.Topology == "" || e.Topology == name {
				cells := live.EventCells(s.Theme, s.Snapshot, e)
				entries = append(entries, Entry{cells[:2], cells[2], func() tea.Cmd {
					return ui.Open(&widget.Text{Title: string(e.Kind) + " at " + live.Stamp(s.Snapshot, e.At), Body: e.Text})
				}})
			}
		}
		return entries
	})
}
