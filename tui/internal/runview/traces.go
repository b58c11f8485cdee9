package runview

import (
	"cmp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/live"
)

// traces is a dialog of the tuple trees being followed, the failed ones first.
type traces struct {
	m *Screen
	// held is set once the user has started to read, so that the list stays still.
	held   bool
	all    []cluster.Trace
	list   widget.List
	rows   views.Rect
	detail widget.Scroll
}

func (m *Screen) openTraces() tea.Cmd {
	m.prober.tracing = true
	return ui.Open(&traces{m: m})
}

var outcomeOrder = []cluster.Outcome{cluster.TreeTimedOut, cluster.TreeFailed, cluster.TreeAcked, cluster.TreePending}

func (d *traces) refresh() {
	top := d.m.s.Topology()
	if d.held && len(d.all) > 0 || top == nil || top.Metrics == nil {
		return
	}
	d.all = slices.Clone(top.Metrics.Traces)
	slices.SortStableFunc(d.all, func(a, b cluster.Trace) int {
		return cmp.Or(slices.Index(outcomeOrder, a.Outcome)-slices.Index(outcomeOrder, b.Outcome), a.Started.Compare(b.Started))
	})
	d.list.SetItems(len(d.all), nil)
}

func (d *traces) Update(msg tea.Msg) (tea.Cmd, bool) {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		return d.key(msg)
	case tea.MouseMsg:
		d.held = true
		if d.rows.Contains(msg.X, msg.Y) {
			d.list.Mouse(msg, d.rows)
		} else {
			d.detail.Mouse(msg)
		}
	}
	return nil, false
}

func (d *traces) key(k tea.KeyMsg) (tea.Cmd, bool) {
	switch k.String() {
	case "f":
		d.held = !d.held
	case "R":
		if again := d.m.againAction(); again.Disabled == "" {
			d.held = false
			return again.Run(), false
		}
	case "pgup", "pgdown", "ctrl+u", "ctrl+d":
		d.held = true
		d.detail.Key(k)
	case " ", ".", ",", ">", "<":
		return control.ClockKey(d.m.s, k), false
	default:
		if !d.list.Key(k) {
			return nil, widget.Cancels(k) || k.String() == "q" || k.String() == "t"
		}
		d.held = true
		d.detail.Rewind()
	}
	return nil, false
}

func (d *traces) Hints() []widget.Hint {
	freeze := "freeze"
	if d.held {
		freeze = "unfreeze"
	}
	return []widget.Hint{{Key: "↑↓", Label: "tree"}, {Key: "pgdn", Label: "scroll it"}, {Key: "f", Label: freeze}, {Key: "esc", Label: "close"}}
}

func (d *traces) View(t *themes.Theme, width, height int) string {
	d.refresh()
	area := views.Rect{W: min(width, 130), H: height}
	top, bottom := area.CutTop(max(height/4, 5))
	d.rows = top.Inner()
	d.list.SetHeight(d.rows.H)
	frame := d.list.Pane(t, "Tuple trees", true)
	if frame.Note = live.Clock(t, d.m.s.Snapshot); d.held {
		frame.Note = t.Warning.Render("frozen")
	}
	i, ok := d.list.Selected()
	if !ok {
		text := d.m.silence("Waiting for a spout to emit. Only tuples emitted from now on are followed, and only while there are ackers.")
		return frame.Draw(t, pane.Message(t, text, max(area.W-4, 1), d.rows.H), area.W, top.H)
	}
	table := d.list.Table([]views.Column{{Width: 11}, {Right: true, Width: 7}, {}, {Flex: true}}, true, func(i int) []string {
		tr := d.all[i]
		return []string{live.Outcome(t, tr.Outcome), views.Duration(tr.Took), t.Spout.Render(live.TaskName(tr.Spout, tr.Task)), live.Tuple(t, nil, tr.Values)}
	})
	tree := live.Trace(t, d.all[i], max(area.W-4, 1))
	return views.Stack(
		frame.Draw(t, table.Draw(t, d.rows.W, d.rows.H), top.W, top.H),
		d.detail.Draw(t, views.Pane{Title: "Hops and acks", Focused: true}, tree, bottom.W, bottom.H),
	)
}
